package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

func init() {
	declareOnPane(command.Spec{
		Name: "pane rename", Summary: "Label a pane on the screen", Group: paneKeys,
		Help: "Commands and mail still know it by its name. With an empty label, it says what runs in it again.",
		Keys: []command.Key{{Name: "$", Summary: "Rename the pane"}},
	}, func(call *command.Call, pane *mux.Pane, args renameArgs) error {
		return givenOrAsked(call, args.Name, "Pane's new name", pane.Info().Label(), pane.SetLabel)
	})
}
