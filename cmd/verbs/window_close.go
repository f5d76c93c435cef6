package verbs

import (
	"fmt"

	"ragtime/cmd/command"
	"ragtime/mux"
)

func init() {
	declareOnWindow(command.Spec{
		Name: "window close", Summary: "Close a window, and end every process of its panes", Group: windowKeys,
		Keys: []command.Key{{Name: "&", Summary: "Close the window"}},
	}, func(call *command.Call, _ *mux.Pane, window mux.Window, _ paneTarget) error {
		return closePanes(call, fmt.Sprintf("Close window %d:%s and all its panes?", window.Number, window.Name), window.Panes...)
	})
}
