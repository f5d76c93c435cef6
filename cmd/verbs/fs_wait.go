package verbs

import (
	"errors"
	"fmt"

	"ragtime/cmd/command"
	"ragtime/score"
	"ragtime/term"
)

type fsWaitArgs struct {
	Path string `arg:"PATH" complete:"path"`
	command.Patience
}

func init() {
	declare(command.Spec{
		Name: "fs wait", Summary: "Wait until a path exists, or a directory has a record", Starts: true, Repeats: true,
		Help: "It prints the path, or that of the directory's oldest record.",
	}, fsWait)
}

func fsWait(call *command.Call, args fsWaitArgs) error {
	ctx, cancel := args.Limit(call.Context)
	defer cancel()
	changed, unwatch := treeChanges(call)
	defer unwatch()
	path := treePath(call, args.Path)
	for {
		found, err := fsWaitFind(call.App.Score, path)
		if err == nil {
			call.Printf("%s\n", term.SafeLine(found))
		}
		if !errors.Is(err, score.NotFound) {
			return err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return fmt.Errorf("%w: %s", ctx.Err(), err.Error())
		}
	}
}

func fsWaitFind(s *score.Score, path string) (string, error) {
	if info, err := s.Stat(path); err != nil || !info.Dir {
		return path, err
	}
	oldest, err := s.List(path, score.Query{Limit: 1})
	switch {
	case errors.Is(err, score.NotDir): // not one of records
		return path, nil
	case err != nil:
		return "", err
	case len(oldest) == 0:
		return "", score.Errorf(score.NotFound, "%s/ is empty", path)
	}
	return path + "/" + oldest[0].ID + ".json", nil
}
