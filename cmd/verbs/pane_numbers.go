package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "pane numbers", Summary: "Show the panes' numbers, and go to the one that is typed", Group: paneKeys,
		Keys: []command.Key{{Name: "q", Summary: "Go to a pane by number"}},
	}, func(call *command.Call, _ command.NoArgs) error { return openOnScreen(call, "numbers", "") })
}

// openOnScreen opens a view for a key, or from a shell on the terminal that was last used.
func openOnScreen(call *command.Call, view, arg string) error {
	client, err := call.Screen()
	if err != nil {
		return err
	}
	client.CloseViews()
	return client.Open(view, arg)
}
