package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type renameArgs struct {
	paneTarget
	Name []string `arg:"NAME" optional:"true"`
}

func init() {
	declareOnWindow(command.Spec{
		Name: "window rename", Summary: "Name a window", Group: windowKeys,
		Help: "With an empty name, the window is called after its focused pane again.",
		Keys: []command.Key{{Name: ",", Summary: "Rename the window"}},
	}, func(call *command.Call, pane *mux.Pane, window mux.Window, args renameArgs) error {
		return givenOrAsked(call, args.Name, "Window's new name", window.Name, func(name string) error {
			return call.App.Mux.RenameWindow(pane, name)
		})
	})
}
