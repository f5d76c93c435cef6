package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type paneSwapArgs struct {
	paneTarget
	With string `arg:"NAME|next|previous" complete:"session"`
}

func init() {
	declareOnWindow(command.Spec{
		Name: "pane swap", Summary: "Swap two panes", Group: paneKeys,
		Keys: []command.Key{
			{Name: "{", Args: []string{"previous"}, Summary: "Swap it back or on"},
			{Name: "}", Args: []string{"next"}, Summary: "Swap it back or on"},
		},
	}, func(call *command.Call, pane *mux.Pane, window mux.Window, args paneSwapArgs) (err error) {
		var other *mux.Pane
		if step := steps[args.With]; step != 0 {
			other = window.After(pane, step)
		} else if other, err = call.App.Pane(args.With); err != nil {
			return err
		}
		return call.App.Mux.Swap(pane, other)
	})
}

var steps = map[string]int{"next": 1, "previous": -1}
