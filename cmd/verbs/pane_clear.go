package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

func init() {
	declareOnPane(command.Spec{
		Name: "pane clear-history", Summary: "Drop the lines that have scrolled off a pane", Group: paneKeys,
		Help: "The screen and output.log stay as they are.",
	}, func(_ *command.Call, pane *mux.Pane, _ paneTarget) error {
		pane.ClearHistory()
		return pane.CheckOpen()
	})
}
