package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type paneSplitArgs struct {
	paneTarget
	Side string `arg:"SIDE" choices:"right,down,left,up"`
	cutArgs
	paneArgs
}

func init() {
	declareOnPane(command.Spec{
		Name: "pane split", Summary: "Split a pane, and start a shell or a command in the new part", Group: paneKeys,
		Help: "The new pane starts in the current directory of the one that is split.",
		Keys: []command.Key{
			{Name: "%", Args: []string{"right"}, Summary: "Split side by side"},
			{Name: `"`, Args: []string{"down"}, Summary: "Split top and bottom"},
		},
	}, func(call *command.Call, pane *mux.Pane, args paneSplitArgs) error {
		if err := pane.CheckOpen(); err != nil {
			return err
		}
		place := mux.Placement{Beside: pane, Cut: args.cut(args.Side)}
		return spawnForCaller(call, args.spec(call, pane.CurrentDir(), place))
	})
}
