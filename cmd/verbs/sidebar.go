package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "sidebar", Summary: "Sidebar on or off", Group: "Terminal", Where: command.UI,
		Keys: []command.Key{{Name: "s"}},
	}, func(call *command.Call, _ command.NoArgs) error {
		call.Client.ToggleSidebar()
		return nil
	})
}
