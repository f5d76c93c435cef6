package verbs

import (
	"errors"
	"fmt"

	"ragtime/cmd/command"
)

type fsMvArgs struct {
	Paths []string `arg:"PATH" complete:"path"`
}

func init() {
	declare(command.Spec{
		Name: "fs mv", Summary: "Move or rename records", Starts: true,
		Help: "The last PATH is the destination: a directory, or a record's new name.",
	}, fsMv)
}

func fsMv(call *command.Call, args fsMvArgs) error {
	last := len(args.Paths) - 1
	if last == 0 {
		return command.Usagef("give a source and a destination")
	}
	dest := treePath(call, args.Paths[last])
	info, err := call.App.Score.Stat(dest)
	if !info.Dir && last > 1 {
		return errors.Join(err, fmt.Errorf("%s must be a directory, to take several records", dest))
	}
	var errs []error
	for _, arg := range args.Paths[:last] {
		_, err := call.App.Move(call.Actor, treePath(call, arg), dest)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
