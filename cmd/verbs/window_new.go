package verbs

import (
	"cmp"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
)

type windowNewArgs struct {
	Title     string   `flag:"title" value:"NAME" help:"the window's name"`
	Workspace string   `flag:"workspace" value:"NAME" help:"the set of windows that it joins, which is a session to rt tmux"`
	Index     int      `flag:"index" value:"N" help:"its number or, in a workspace, its place there, from 1"`
	Size      paneSize `flag:"size" value:"COLSxROWS" help:"the pane's size until a client shows it"`
	paneArgs
}

func init() {
	declare(command.Spec{
		Name: "window new", Summary: "Open a window, in the focused pane's directory", Group: windowKeys, Starts: true,
		Help: "From a shell, it starts in the shell's directory, takes nobody's focus, and prints the pane's name.",
		Keys: []command.Key{{Name: "c", Summary: "New window"}},
	}, windowNew)
}

func windowNew(call *command.Call, args windowNewArgs) error {
	if args.Index < 0 || args.Index > mux.MaxWindow {
		return command.Usagef("--index must be 1 to %d", mux.MaxWindow)
	}
	dir, window := call.Caller.Cwd, mux.WindowSpec{Name: args.Title, Workspace: args.Workspace, Index: args.Index}
	if call.Client != nil {
		if _, here := call.Client.Viewer().Windows(); here.Focused != nil {
			dir, window.Workspace = here.Focused.CurrentDir(), cmp.Or(args.Workspace, here.Workspace)
		}
	}
	return spawnForCaller(call, args.spec(call, dir, mux.Placement{Window: window, Size: layout.Size(args.Size)}))
}
