package verbs

import (
	"ragtime/cmd/command"
	"ragtime/score"
)

func init() {
	declare(command.Spec{
		Name: "sh restart", Summary: "Run a pane's command again, after it has exited or been restored", Starts: true,
		Help: "It keeps its name, directory and --env values, and takes the caller's environment.",
	}, func(call *command.Call, args paneName) error {
		pane, err := call.App.Pane(args.Name)
		if err != nil {
			return err
		}
		if call.Actor.Name != score.Human { // a variable can make a shell run anything
			pane.Lend()
		}
		_, err = call.App.Mux.Restart(pane, call.Caller.Env)
		return err
	})
}
