package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/term"
)

type renameWorkspaceArgs struct {
	paneTarget
	Name string `arg:"NAME"`
}

func init() {
	declareOnPane(command.Spec{
		Name: "window rename-workspace", Summary: "Rename the workspace that a window is in", Group: windowKeys,
	}, func(call *command.Call, pane *mux.Pane, args renameWorkspaceArgs) error {
		return call.App.Mux.RenameWorkspace(pane, term.SafeLine(args.Name))
	})
}
