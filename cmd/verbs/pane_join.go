package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type paneJoinArgs struct {
	paneTarget
	cutArgs
	Side  string   `flag:"side" choices:"right,down,left,up" default:"right" help:"where it goes"`
	Where []string `arg:"NAME|WINDOW" optional:"true" complete:"session"`
}

func init() {
	declareOnPane(command.Spec{
		Name: "pane join", Summary: "Move a pane beside another, or into the window with a number", Group: paneKeys,
		Keys: []command.Key{{Name: "J", Summary: "Join it to a window"}},
	}, func(call *command.Call, pane *mux.Pane, args paneJoinArgs) error {
		return givenOrAsked(call, args.Where, "Window or pane to join", "", func(where string) error {
			beside, err := paneOrWindow(call, where)
			if err != nil {
				return err
			}
			return follow(call, pane, call.App.Mux.Join(pane, beside, args.cut(args.Side)))
		})
	})
}
