package verbs

import (
	"fmt"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
)

type windowLayoutArgs struct {
	paneTarget
	Preset string `arg:"LAYOUT" optional:"true" choices:"even-horizontal,even-vertical,main-horizontal,main-vertical,tiled"`
}

func init() {
	keys := []command.Key{{Name: "space", Summary: "Next even layout"}}
	for i, preset := range layout.Presets() {
		keys = append(keys, command.Key{Name: fmt.Sprint("alt-", i+1), Args: []string{string(preset)}, Summary: "Even layout 1 to 5"})
	}
	declareOnPane(command.Spec{
		Name: "window layout", Summary: "Lay a window's panes out evenly", Group: windowKeys,
		Help: "With no layout named, it takes the next in turn.",
		Keys: keys,
	}, func(call *command.Call, pane *mux.Pane, args windowLayoutArgs) error {
		return call.App.Mux.Arrange(pane, layout.Preset(args.Preset))
	})
}
