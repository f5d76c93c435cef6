package verbs

import (
	"fmt"

	"ragtime/cmd/command"
)

type discardArgs struct {
	Name string `arg:"NAME" complete:"session"`
	Undo bool   `flag:"undo" help:"bring back the work that was last discarded under this name"`
}

func init() {
	declare(command.Spec{
		Name: "discard", Summary: "End an agent, and remove its worktree and branch", Starts: true,
		Help: "All its work, committed or not, is kept for a week, or as long as the setting retention.exited_for says.",
	}, discard)
}

func discard(call *command.Call, args discardArgs) error {
	if args.Undo {
		tree, err := call.App.Work.Restore(call.Context, call.By(), args.Name)
		if err == nil {
			call.Say(fmt.Sprintf("%s is back in %s. To start an agent there, run `rt sh new --worktree --name %[1]s -- CMD`", args.Name, tree.Shown()))
		}
		return err
	}
	d, err := call.App.Work.Discard(call.Context, call.By(), args.Name)
	for _, t := range d.Dropped {
		call.Say(t.ID + " will not land")
	}
	for _, t := range d.Kept {
		call.Say(fmt.Sprintf("task %s keeps its work, on branch %s", t.ID, t.Branch))
	}
	if err == nil {
		call.Say(d.String())
	}
	if d.Left != "" {
		call.Say("some of its files cannot be deleted, and are now in " + d.Left)
	}
	return err
}
