package verbs

import (
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/command"
	"ragtime/cmd/team"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

type taskNextArgs struct {
	command.Query // it prints JSON in any case
	command.Patience
	Wait bool `flag:"wait" help:"if no task is ready, wait for one; --timeout implies it"`
}

var taskLine team.Line

func init() {
	declare(command.Spec{
		Name: "task next", Summary: "Claim the best ready task, and print it as JSON", Starts: true, Repeats: true,
		Help: "The best is the one of highest priority, and of those the oldest, in the caller's project.",
	}, taskNext)
}

func taskNext(call *command.Call, args taskNextArgs) error {
	claimed, err := claimedBeforeCrash(call)
	switch {
	case claimed != nil || err != nil:
	case args.Wait || args.Timeout != 0:
		ctx, cancel := args.Limit(call.Context)
		defer cancel()
		claimed, err = taskLine.Wait(ctx, call.App, call.By())
	default:
		claimed, err = team.Next(call.App, call.By())
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("waiting for a ready task %w", err)
	case err != nil:
		return err
	case claimed == nil:
		return errors.New("no task is ready here: `rt task list` shows what each waits on, and --wait waits for one")
	}
	id := claimed.Text("id")
	if claimed, err = team.Started(call.Context, call.App, call.Actor, claimed); err != nil {
		if t, _, _ := task.Get(call.App.Score, id); t.State == task.Blocked { // the human is told, and a worker's loop must not end for it
			return taskNext(call, args)
		}
		return err
	}
	if err = call.PrintJSON(claimed); err == nil && call.Printed != nil {
		err = call.Printed()
	}
	if err != nil {
		return errors.Join(err, call.App.Work.Unclaim(call.Actor, task.Of(claimed)))
	}
	return nil
}

// claimedBeforeCrash is the task that the last server claimed for this very request, if the claim stands.
func claimedBeforeCrash(call *command.Call) (score.Object, error) {
	id, _, err := call.App.Score.Receipt(call.Actor.Caller)
	if id == "" {
		return nil, err
	}
	record, err := call.App.Score.Get(score.Key{Table: task.Table, ID: id})
	if record == nil {
		return nil, err
	}
	if t := task.Of(record.Body()); t.State != task.Active || t.OwnerID != "" && t.OwnerID != call.Actor.ShellID {
		return nil, nil
	}
	return record.Body(), nil
}
