package verbs

import (
	"cmp"
	"fmt"

	"ragtime/cmd/command"
)

type taskMoveArgs struct {
	ID    string `arg:"ID" complete:"task"`
	State string `arg:"STATE" complete:"state"`
}

func init() {
	declare(command.Spec{Name: "task move", Summary: "Move a task to another state", Starts: true, Repeats: true}, taskMove)
}

func taskMove(call *command.Call, args taskMoveArgs) error {
	if _, moved, err := call.App.Score.Receipt(call.Actor.Caller); moved || err != nil {
		return err
	}
	dir, err := taskDir(call, args.State)
	if err != nil {
		return err
	}
	s, to := call.App.Score, dir+"/"+args.ID+".json"
	record, err := taskNamed(call, args.ID)
	if err != nil {
		return err
	}
	// Success here would tell the loser of a race that it had the claim.
	if s.PathOf(record) == to {
		return fmt.Errorf("%s is in %s/ already, where %s put it", args.ID, dir, cmp.Or(record.Data.Text("owner"), record.Actor))
	}
	return s.Rename(call.Actor, s.PathOf(record), to, false)
}
