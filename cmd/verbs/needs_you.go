package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "needs-you", Summary: "Go to the oldest thing that needs you", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "!", Summary: "Next that needs you"}},
	}, func(call *command.Call, _ command.NoArgs) error { return openView(call, "needs-you", "") })
}
