package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "redraw", Summary: "Paint the screen again", Group: "Terminal", Where: command.UI,
		Keys: []command.Key{{Name: "r"}},
	}, func(call *command.Call, _ command.NoArgs) error {
		call.Client.Redraw()
		return nil
	})
}
