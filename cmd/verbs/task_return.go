package verbs

import (
	"strings"

	"ragtime/cmd/command"
	"ragtime/term"
)

type taskReturnArgs struct {
	ID   string `arg:"ID" complete:"task"`
	Text string `arg:"TEXT"`
}

func init() {
	declare(command.Spec{
		Name: "task return", Summary: "Send a finished task back, with a reason", Starts: true,
		Help: "Its author gets it before new work, with TEXT. That costs no try, and a check that is under way is stopped.",
	}, func(call *command.Call, args taskReturnArgs) error {
		if strings.TrimSpace(args.Text) == "" {
			return command.Usagef("say what the author should change, as in: rt task return %s 'Add a test'", term.SafeLine(args.ID))
		}
		return call.App.Work.Return(call.Actor, args.ID, args.Text)
	})
}
