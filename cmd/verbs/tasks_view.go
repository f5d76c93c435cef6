package verbs

import "ragtime/cmd/command"

// workKeys is a heading in the key help.
const workKeys = "Agents and work"

func init() {
	declare(command.Spec{
		Name: "tasks", Summary: "Go to the task list", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "t", Summary: "Task list"}},
	}, func(call *command.Call, _ command.NoArgs) error { return openView(call, "tasks", "") })
}

// openView shows a view in place of any other, so that one esc leads back to the pane.
func openView(call *command.Call, name, arg string) error {
	call.Client.CloseViews()
	return call.Client.Open(name, arg)
}
