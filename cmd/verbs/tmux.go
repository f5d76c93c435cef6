package verbs

import (
	"ragtime/cmd/command"
	"ragtime/cmd/verbs/tmux"
)

type tmuxArgs struct {
	Words []string `arg:"WORD" optional:"true"`
}

func init() {
	declare(command.Spec{
		Name: "tmux", Summary: "Run a tmux command line on Ragtime's windows and panes", Starts: true, Verbatim: true,
		Help: "`rt tmux list-commands` lists the commands and their flags. Any other fails, and says so.",
	}, func(call *command.Call, args tmuxArgs) error {
		line, err := tmux.Parse(args.Words)
		if err != nil {
			return err
		}
		return line.Run(call)
	})
}
