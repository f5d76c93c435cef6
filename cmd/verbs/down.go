package verbs

import (
	"ragtime/cmd/command"
	"ragtime/cmd/team"
)

func init() {
	declare(command.Spec{
		Name: "down", Summary: "Stop the project's team",
		Help: "The tasks that it holds go back to pending/. A worktree is removed only if all its work is merged.",
	}, func(call *command.Call, _ command.NoArgs) error {
		report, err := team.Down(call.Context, call.App, call.By())
		call.Say(report...)
		return err
	})
}
