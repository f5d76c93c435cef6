package verbs

import (
	"errors"

	"ragtime/cmd/command"
)

type fsRmArgs struct {
	Paths []string `arg:"PATH" complete:"path"`
}

func init() {
	declare(command.Spec{Name: "fs rm", Summary: "Delete records", Help: "rt undo puts one back.", Starts: true}, fsRm)
}

func fsRm(call *command.Call, args fsRmArgs) error {
	actor := call.Actor
	var errs []error
	for _, arg := range args.Paths {
		errs = append(errs, call.App.Score.Remove(actor, treePath(call, arg)))
	}
	return errors.Join(errs...)
}
