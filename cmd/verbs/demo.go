package verbs

import (
	"ragtime/cmd/command"
	"ragtime/cmd/verbs/demo"
)

func init() {
	declare(command.Spec{
		Name: "demo", Summary: "Watch a scripted team land its work, through a conflict and a crash", Where: command.Local,
		Help: "It needs git but no key or network, runs in a home and a repository of its own, and leaves nothing behind.\n" +
			"With no terminal it runs at full speed, and prints what happens.",
	}, func(call *command.Call, _ command.NoArgs) error { return demo.Run(call.Context, call.Stdout) })
}
