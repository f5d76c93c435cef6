package verbs

import (
	"ragtime/cmd/agents/tools"
	"ragtime/cmd/command"
)

type toolArgs struct {
	Words []string `arg:"WORD" optional:"true"`
}

func init() {
	// CLIs are told to run this without asking, so no flag may lead it elsewhere.
	declare(command.Spec{
		Name: "tool", Summary: "Read and change tasks and messages with an agent's rights", Verbatim: true, Repeats: true,
		Help: "The tools are list PATH, read PATH, write PATH TEXT, update PATH FIELDS, move FROM TO, remove PATH\n" +
			"and send TO TEXT. They reach only the records, README.md and errors; rt fs reaches all of the tree.",
	}, func(call *command.Call, args toolArgs) error {
		text := "Done."
		_, done, err := call.App.Score.Receipt(call.Actor.Caller)
		if !done && err == nil {
			text, err = tools.Run(call.App, call.Actor, args.Words)
		}
		if err == nil {
			call.Printf("%s\n", text)
		}
		return err
	})
}
