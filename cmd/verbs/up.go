package verbs

import (
	"cmp"

	"ragtime/cmd/command"
	"ragtime/cmd/team"
)

type upArgs struct {
	File string `arg:"FILE" optional:"true" complete:"file"`
}

func init() {
	declare(command.Spec{
		Name: "up", Summary: "Start the project's team", Starts: true,
		Help: "The team is in .ragtime/team.yaml, which needs `rt trust`, or in FILE. If you run it again, it starts\n" +
			"or resumes only the agents that are missing, and updates the dispatch and budget_usd of the others.",
	}, func(call *command.Call, args upArgs) error {
		if args.File != "" {
			args.File = call.Caller.Abs(args.File)
		}
		first, report, err := team.Up(call.Context, call.App, call.By(), args.File)
		call.Say(report...)
		if first != nil && call.Client != nil {
			return cmp.Or(err, showPane(call, first))
		}
		if first != nil {
			call.Printf("To watch the team: rt sh attach %s\n", first.Name())
		}
		return err
	})
}
