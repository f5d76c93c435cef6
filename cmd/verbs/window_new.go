package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

func init() {
	declare(command.Spec{
		Name: "window new", Summary: "Open a window, in the focused pane's directory", Group: windowKeys, Where: command.UI,
		Keys: []command.Key{{Name: "c", Summary: "New window"}},
	}, func(call *command.Call, args paneArgs) error {
		dir := call.Client.Cwd()
		if pane := call.Client.Viewer().Focused(); pane != nil {
			dir = pane.CurrentDir()
		}
		return spawnForCaller(call, args.spec(call, dir, mux.Placement{}))
	})
}
