package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/layout"
)

type paneFocusArgs struct {
	paneTarget
	Which string `arg:"WHICH" choices:"left,right,up,down,next,previous,last,this"`
}

func init() {
	keys := []command.Key{
		{Name: "o", Args: []string{"next"}, Summary: "Focus the next pane"},
		{Name: ";", Args: []string{"last"}, Summary: "Focus the last pane"},
	}
	for _, arrow := range []string{"left", "right", "up", "down"} {
		keys = append(keys, command.Key{Name: arrow, Args: []string{arrow}, Repeat: true, Summary: "Focus the pane that way"})
	}
	declareOnWindow(command.Spec{Name: "pane focus", Summary: "Focus another pane of the window", Group: paneKeys, Keys: keys}, paneFocus)
}

func paneFocus(call *command.Call, pane *mux.Pane, window mux.Window, args paneFocusArgs) error {
	if call.Client != nil {
		call.Client.CloseViews()
	}
	switch args.Which {
	case "next":
		return call.App.Mux.Focus(window.After(pane, 1))
	case "previous":
		return call.App.Mux.Focus(window.After(pane, -1))
	case "this":
		return call.App.Mux.Focus(pane)
	case "last":
		return call.App.Mux.FocusLast(pane)
	}
	return call.App.Mux.FocusToward(pane, layout.Direction(args.Which))
}
