package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
)

type paneResizeArgs struct {
	paneTarget
	Direction string `arg:"DIRECTION" choices:"left,right,up,down"`
	Cells     int    `flag:"cells" default:"1" help:"how far to move it"`
}

func init() {
	var keys, strides []command.Key
	for _, arrow := range []string{"left", "right", "up", "down"} {
		keys = append(keys, command.Key{Name: "ctrl-" + arrow, Args: []string{arrow}, Repeat: true, Summary: "Resize by one cell"})
		strides = append(strides, command.Key{Name: "alt-" + arrow, Args: []string{arrow, "--cells=5"}, Repeat: true, Summary: "Resize by five cells"})
	}
	declareOnPane(command.Spec{
		Name: "pane resize", Summary: "Move a pane's border", Group: paneKeys, Keys: append(keys, strides...),
	}, func(call *command.Call, pane *mux.Pane, args paneResizeArgs) error {
		if args.Cells < 1 || args.Cells > term.MaxSize {
			return command.Usagef("--cells must be 1 to %d", term.MaxSize)
		}
		return call.App.Mux.Resize(pane, layout.Direction(args.Direction), args.Cells)
	})
}
