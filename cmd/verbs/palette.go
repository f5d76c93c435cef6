package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "palette", Summary: "Find and run a command", Group: "Terminal", Where: command.UI,
		Keys: []command.Key{{Name: ":"}},
	}, func(call *command.Call, _ command.NoArgs) error {
		return call.Client.Open("palette", "")
	})
}
