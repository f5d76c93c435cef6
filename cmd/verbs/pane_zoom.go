package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

func init() {
	declareOnPane(command.Spec{
		Name: "pane zoom", Summary: "Give a pane the whole window, or give it back", Group: paneKeys,
		Keys: []command.Key{{Name: "z", Summary: "Zoom in or out"}},
	}, func(call *command.Call, pane *mux.Pane, _ paneTarget) error { return call.App.Mux.ToggleZoom(pane) })
}
