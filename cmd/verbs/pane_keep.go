package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type paneKeepArgs struct {
	paneTarget
	When string `arg:"WHEN" choices:"always,failed,never"`
}

func init() {
	declareOnPane(command.Spec{
		Name: "pane keep", Summary: "Say when a pane stays on screen after its command ends", Group: paneKeys,
		Help: "`always` is what --hold gives a new pane, and `never` what --close does.",
	}, func(_ *command.Call, pane *mux.Pane, args paneKeepArgs) error {
		pane.SetEnding(args.When == "always", args.When == "never")
		return pane.CheckOpen()
	})
}
