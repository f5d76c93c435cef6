package verbs

import (
	"ragtime/cmd/command"
	"ragtime/cmd/team"
)

type discardArgs struct {
	Name string `arg:"NAME" complete:"session"`
	Undo bool   `flag:"undo" help:"bring back the work that was last discarded under this name"`
}

func init() {
	declare(command.Spec{
		Name: "discard", Summary: "End an agent, and remove its worktree and branch", Starts: true,
		Help: "All its work, uncommitted files too, is kept for as long as retention.exited_for says.",
	}, func(call *command.Call, args discardArgs) error {
		if args.Undo {
			return team.Restore(call, args.Name)
		}
		return team.Discard(call, args.Name)
	})
}
