package verbs

import (
	"sync/atomic"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/score"
	"ragtime/term/rescue"
)

type editArgs struct {
	Path string `arg:"PATH" complete:"path"`
	Back string `flag:"back" value:"VIEW" help:"the view to open afterwards: tasks or board"`
}

func init() {
	declare(command.Spec{
		Name: "edit", Summary: "Edit a record as Markdown in $EDITOR, in a pane of its own", Group: workKeys, Where: command.UI,
	}, editInPane)
}

func editInPane(call *command.Call, args editArgs) error {
	if _, err := call.App.Score.ReadFile(args.Path); err != nil {
		return err
	}
	viewer := call.Client.Viewer()
	pane, err := call.App.Mux.Spawn(mux.Spec{
		Argv: []string{"rt", "fs", "edit", "--", score.PageOf(args.Path)}, Dir: string(call.App.Home), Env: call.Client.Env(),
		Temporary: true, Place: mux.Placement{Viewer: viewer},
	})
	if err != nil {
		return err
	}
	call.Client.CloseViews()
	_ = pane.SetLabel("edit") // only a long one is refused
	if args.Back != "" {
		rescue.Go("waiting for an editor", func() { returnAfterEditor(call, pane, args) })
	}
	return nil
}

// returnAfterEditor opens the view again, unless the user has gone to another
// pane: keys meant for an agent must never reach the task list.
func returnAfterEditor(call *command.Call, pane *mux.Pane, args editArgs) {
	viewer := call.Client.Viewer()
	var away atomic.Bool
	defer viewer.Watch(func() {
		if focused := viewer.Focused(); !pane.Info().Closed {
			away.Store(focused != pane)
		}
	})()
	if _, err := pane.Wait(call.Context); err != nil || away.Load() {
		return
	}
	if err := call.Client.Open(args.Back, args.Path); err != nil {
		call.Client.Flash(err.Error())
	}
}
