package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

func init() {
	declareOnPane(command.Spec{
		Name: "pane break", Summary: "Move a pane to a window of its own", Group: paneKeys,
		Keys: []command.Key{{Name: "B", Summary: "Give it its own window"}},
	}, func(call *command.Call, pane *mux.Pane, _ paneTarget) error {
		return follow(call, pane, call.App.Mux.Break(pane))
	})
}
