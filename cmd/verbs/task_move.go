package verbs

import (
	"cmp"
	"fmt"
	"path"

	"ragtime/cmd/command"
	"ragtime/score/store"
)

type taskMoveArgs struct {
	ID    string `arg:"ID" complete:"task"`
	State string `arg:"STATE" complete:"state"`
}

func init() {
	declare(command.Spec{Name: "task move", Summary: "Move a task to another state", Starts: true}, taskMove)
}

func taskMove(call *command.Call, args taskMoveArgs) error {
	dir, err := taskDir(call, args.State)
	if err = cmp.Or(err, store.CheckID(args.ID)); err != nil {
		return err
	}
	s, to := call.App.Score, path.Join(dir, args.ID+".json")
	key, _ := s.KeyAt(to)
	task, err := s.Get(key)
	if task == nil {
		return cmp.Or(err, fmt.Errorf("there is no task %q: see rt task list", args.ID))
	}
	// Success here would tell the loser of a race that it had the claim.
	if s.PathOf(task) == to {
		return fmt.Errorf("%s is in %s/ already, where %s put it", args.ID, dir, cmp.Or(task.Data.Text("owner"), task.Actor))
	}
	return s.Rename(call.Actor, s.PathOf(task), to, false)
}
