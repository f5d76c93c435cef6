package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

func init() {
	declareOnPane(command.Spec{
		Name: "pane close", Summary: "Close a pane, and end every process that it started", Group: paneKeys,
		Keys: []command.Key{{Name: "x", Summary: "Close the pane"}},
	}, func(call *command.Call, pane *mux.Pane, _ paneTarget) error {
		return closePanes(call, "Close "+pane.Info().Label()+"?", pane)
	})
}
