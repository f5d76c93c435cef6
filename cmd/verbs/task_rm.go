package verbs

import (
	"errors"

	"ragtime/cmd/command"
)

type taskRmArgs struct {
	IDs []string `arg:"ID" complete:"task"`
}

func init() {
	declare(command.Spec{
		Name: "task rm", Summary: "Delete tasks", Starts: true,
		Help: "rt undo puts one back. Work that a task has stays on its branch.",
	}, taskRm)
}

func taskRm(call *command.Call, args taskRmArgs) error {
	var errs []error
	for _, id := range args.IDs {
		record, err := taskNamed(call, id)
		if err == nil {
			err = call.App.Score.Remove(call.Actor, call.App.Score.PathOf(record))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
