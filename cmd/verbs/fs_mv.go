package verbs

import (
	"errors"
	"fmt"
	"path"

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
	s, actor := call.App.Score, call.Actor
	dest := treePath(call, args.Paths[last])
	info, err := s.Stat(dest)
	if !info.Dir && last > 1 {
		return errors.Join(err, fmt.Errorf("%s must be a directory, to take several records", dest))
	}
	var errs []error
	for _, arg := range args.Paths[:last] {
		from, to := treePath(call, arg), dest
		if info.Dir {
			to = path.Join(dest, path.Base(from))
		}
		if from == to {
			errs = append(errs, fmt.Errorf("%s is there already", from))
			continue
		}
		errs = append(errs, s.Rename(actor, from, to, false))
	}
	return errors.Join(errs...)
}
