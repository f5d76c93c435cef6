package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Summary: "Ragtime: a terminal multiplexer for coding agents, and a filesystem through which they share work",
		Help:    "With no command, rt opens the full-screen UI, starting the server and a shell if need be.\nTo see it at work, run `rt demo`. In a project, start with `rt init`.",
		Starts:  true, Repeats: true,
	}, attach)
	declare(command.Spec{Name: "attach", Summary: "Open the screen, as plain rt does", Starts: true, Repeats: true}, attach)
	declare(command.Spec{Name: "reattach", Summary: "Go on with a terminal of the last server's", Hidden: true, Repeats: true}, reattach)
}

type attachArgs struct {
	ReadOnly bool `flag:"read-only" short:"r" help:"only watch: no key reaches a pane, and no size changes"`
}

var errAttached = command.Usagef("this terminal is attached already")

func attach(call *command.Call, args attachArgs) error {
	if call.Attach == nil {
		return errAttached
	}
	return call.Attach(command.Attachment{ReadOnly: args.ReadOnly})
}

type reattachArgs struct {
	attachArgs
	InPaste bool   `flag:"in-paste" help:"the terminal is in the middle of a paste"`
	Pane    string `arg:"PANE"`
}

func reattach(call *command.Call, args reattachArgs) error {
	if call.Attach == nil {
		return errAttached
	}
	call.App.Work.Locate(call.Actor, call.Caller.Cwd) // as for any command that a user types
	how := command.Attachment{ReadOnly: args.ReadOnly, InPaste: args.InPaste}
	if pane := call.App.Mux.Pane(args.Pane); pane != nil && pane.CheckOpen() == nil && !args.ReadOnly {
		how.Pane = pane.ID()
	}
	return call.Attach(how)
}
