package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type paneRespawnArgs struct {
	paneTarget
	paneArgs
}

func init() {
	declareOnPane(command.Spec{
		Name: "pane respawn", Summary: "End what runs in a pane, and start a command in its place", Group: paneKeys,
		Help: "With no command, it runs the pane's own again. The new session's name is printed.",
	}, func(call *command.Call, old *mux.Pane, args paneRespawnArgs) error {
		pane, err := call.App.Mux.Respawn(old, args.spec(call, "", mux.Placement{}))
		if err == nil && call.Client == nil {
			call.Printf("%s\n", pane.Name())
		}
		return err
	})
}
