package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "problems", Summary: "Show all that is wrong with the config, rules and mount", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "P", Summary: "Set-up problems"}},
	}, func(call *command.Call, _ command.NoArgs) error { return openView(call, "problems", "") })
}
