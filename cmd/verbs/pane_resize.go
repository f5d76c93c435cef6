package verbs

import (
	"cmp"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
)

type paneResizeArgs struct {
	paneTarget
	Direction string        `arg:"DIRECTION" optional:"true" choices:"left,right,up,down"`
	Cells     int           `flag:"cells" default:"1" help:"how far to move it"`
	Width     layout.Length `flag:"width" help:"make it this wide, in cells or as a percentage of the window"`
	Height    layout.Length `flag:"height" help:"make it this tall"`
}

func init() {
	var keys, strides []command.Key
	for _, arrow := range []string{"left", "right", "up", "down"} {
		keys = append(keys, command.Key{Name: "ctrl-" + arrow, Args: []string{arrow}, Repeat: true, Summary: "Resize by one cell"})
		strides = append(strides, command.Key{Name: "alt-" + arrow, Args: []string{arrow, "--cells=5"}, Repeat: true, Summary: "Resize by five cells"})
	}
	declareOnPane(command.Spec{
		Name: "pane resize", Summary: "Move a pane's border, or give it a size", Group: paneKeys, Keys: append(keys, strides...),
	}, func(call *command.Call, pane *mux.Pane, args paneResizeArgs) error {
		if args.Cells < 1 || args.Cells > term.MaxSize {
			return command.Usagef("--cells must be 1 to %d", term.MaxSize)
		}
		var steps []error
		if args.Width.N > 0 {
			steps = append(steps, call.App.Mux.SetLength(pane, layout.Columns, args.Width))
		}
		if args.Height.N > 0 {
			steps = append(steps, call.App.Mux.SetLength(pane, layout.Rows, args.Height))
		}
		if args.Direction != "" {
			steps = append(steps, call.App.Mux.Resize(pane, layout.Direction(args.Direction), args.Cells))
		}
		if steps == nil {
			return command.Usagef("give a DIRECTION, --width or --height")
		}
		return cmp.Or(steps...)
	})
}
