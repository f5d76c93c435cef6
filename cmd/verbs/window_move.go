package verbs

import (
	"slices"
	"strconv"

	"ragtime/cmd/command"
	"ragtime/mux"
)

type windowMoveArgs struct {
	paneTarget
	To []string `arg:"NUMBER|next|previous" optional:"true"`
}

func init() {
	declareOnWindow(command.Spec{
		Name: "window move", Summary: "Give a window another number", Group: windowKeys,
		Help: "If a window has that number, the two trade places.",
		Keys: []command.Key{{Name: ".", Summary: "Move the window"}},
	}, func(call *command.Call, pane *mux.Pane, window mux.Window, args windowMoveArgs) error {
		return givenOrAsked(call, args.To, "Window's new number", "", func(to string) error {
			number, err := strconv.Atoi(to)
			all := call.App.Mux.Windows()
			if i := slices.IndexFunc(all, func(w mux.Window) bool { return w.ID == window.ID }); i >= 0 && steps[to] != 0 {
				number = all[(i+steps[to]+len(all))%len(all)].Number
			} else if err != nil {
				return command.Usagef("%q is not a place for a window; give a number, next or previous", to)
			}
			return call.App.Mux.MoveWindow(pane, number)
		})
	})
}
