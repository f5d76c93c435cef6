package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "review-trust", Summary: "Read a project's rules and team file, and trust them", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "T", Summary: "Review and trust"}},
	}, func(call *command.Call, _ command.NoArgs) error { return openView(call, "trust", "") })
}
