package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

// paneName is the argument of the commands that act on one session.
type paneName struct {
	Name string `arg:"NAME" complete:"session"`
}

func init() {
	declare(command.Spec{Name: "sh attach", Summary: "Show a pane", Starts: true},
		func(call *command.Call, args paneName) error {
			pane, err := call.App.Pane(args.Name)
			if err != nil {
				return err
			}
			return showPane(call, pane)
		})
}

func showPane(call *command.Call, pane *mux.Pane) error {
	if call.Client != nil {
		call.Client.CloseViews()
		return call.Client.Viewer().Show(pane)
	}
	if err := pane.CheckOpen(); err != nil {
		return err
	}
	return call.Attach(command.Attachment{Pane: pane.ID()})
}
