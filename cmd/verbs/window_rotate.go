package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type windowRotateArgs struct {
	paneTarget
	Way string `arg:"WAY" optional:"true" choices:"previous,next" default:"previous"`
}

func init() {
	declareOnPane(command.Spec{
		Name: "window rotate", Summary: "Move each pane to the previous place, or the next", Group: windowKeys,
		Keys: []command.Key{
			{Name: "ctrl-o", Summary: "Rotate the panes"}, {Name: "alt-o", Args: []string{"next"}, Summary: "Rotate them back"},
		},
	}, func(call *command.Call, pane *mux.Pane, args windowRotateArgs) error {
		return call.App.Mux.Rotate(pane, steps[args.Way])
	})
}
