package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "detach", Summary: "Leave; the panes run on", Group: "Terminal", Where: command.UI,
		Keys: []command.Key{{Name: "d"}},
	}, func(call *command.Call, _ command.NoArgs) error {
		call.Client.Detach()
		return nil
	})
}
