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

func attach(call *command.Call, args attachArgs) error {
	if call.Attach == nil {
		return command.Usagef("this terminal is attached already")
	}
	if args.ReadOnly {
		return call.Watch()
	}
	return call.Attach("")
}

type reattachArgs struct {
	attachArgs
	Pane string `arg:"PANE"`
}

func reattach(call *command.Call, args reattachArgs) error {
	call.App.Work.Locate(call.Actor, call.Caller.Cwd) // as for any command that a user types
	if pane := call.App.Mux.Pane(args.Pane); pane != nil && pane.CheckOpen() == nil && !args.ReadOnly {
		return call.Attach(pane.ID())
	}
	return attach(call, args.attachArgs)
}
