package verbs

import (
	"strings"

	"ragtime/cmd/command"
	"ragtime/mux"
)

type windowRenameArgs struct {
	paneTarget
	Name []string `arg:"NAME" optional:"true"`
}

func init() {
	declareOnPane(command.Spec{
		Name: "window rename", Summary: "Name a window", Group: windowKeys,
		Help: "With an empty name, the window is called after its focused pane again.",
		Keys: []command.Key{{Name: ",", Summary: "Rename the window"}},
	}, func(call *command.Call, pane *mux.Pane, args windowRenameArgs) error {
		rename := func(name string) error { return call.App.Mux.RenameWindow(pane, name) }
		switch {
		case len(args.Name) > 0:
			return rename(strings.Join(args.Name, " "))
		case call.Client == nil:
			return command.Usagef("give the window's new name")
		}
		window, err := call.App.Mux.WindowOf(pane)
		if err == nil {
			call.Client.Prompt("Window name", window.Name, rename)
		}
		return err
	})
}
