package verbs

import (
	"ragtime/cmd/command"
	"ragtime/cmd/team"
)

type movedFromArgs struct {
	Dir string `arg:"DIR" complete:"dir"`
}

func init() {
	declare(command.Spec{
		Name: "moved-from", Summary: "Say that this project's folder was DIR before you renamed or moved it", Starts: true,
		Help: "The tasks, the trust and the worktrees of DIR become this project's.",
	}, func(call *command.Call, args movedFromArgs) error {
		report, err := team.MovedFrom(call.Context, call.App, call.By(), call.Caller.Abs(args.Dir))
		call.Say(report...)
		return err
	})
}
