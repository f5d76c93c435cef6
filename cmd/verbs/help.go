package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "help", Summary: "List the keys", Group: "Terminal", Where: command.UI,
		Keys: []command.Key{{Name: "?"}},
	}, func(call *command.Call, _ command.NoArgs) error {
		return call.Client.Open("help", "")
	})
}
