package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
)

type popupArgs struct {
	Width  layout.Length `flag:"width" default:"80%" help:"in cells, or as a percentage of the screen"`
	Height layout.Length `flag:"height" default:"80%" help:"in cells, or as a percentage of the screen"`
	Title  string        `flag:"title" value:"TEXT" help:"what its frame says"`
	paneArgs
}

func init() {
	declare(command.Spec{
		Name: "popup", Summary: "Run a command or a shell in a box over the panes", Group: paneKeys,
		Help: "It gets every key, and closes when the command succeeds. If that fails, any key closes it.\n" +
			"From a shell, rt waits and exits as the command did.",
	}, popup)
}

func popup(call *command.Call, args popupArgs) error {
	client, err := call.Screen()
	if err != nil {
		return err
	}
	pane, err := client.Popup(args.spec(call, call.Caller.Cwd, mux.Placement{}), args.Title, args.Width, args.Height)
	if err != nil || call.Client != nil {
		return err
	}
	switch exit, err := pane.Wait(call.Context); {
	case err != nil:
		return err
	case exit.Signal != "":
		return &command.Exit{Code: 1, Message: exit.String()}
	case exit.Code != 0:
		return &command.Exit{Code: exit.Code}
	}
	return nil
}
