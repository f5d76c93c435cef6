package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type windowSyncArgs struct {
	paneTarget
	State string `arg:"STATE" optional:"true" choices:"on,off"`
}

func init() {
	declareOnWindow(command.Spec{
		Name: "window sync", Summary: "Type into all of a window's panes at once, or stop", Group: windowKeys,
		Help: "It holds for keys and pastes at a terminal. `rt sh send` and mail still go to one pane.",
		Keys: []command.Key{{Name: "S", Summary: "Type into all its panes"}},
	}, func(call *command.Call, pane *mux.Pane, window mux.Window, args windowSyncArgs) error {
		return call.App.Mux.SetSynced(pane, args.State == "on" || args.State == "" && !window.Synced)
	})
}
