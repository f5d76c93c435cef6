package verbs

import "ragtime/cmd/command"

type windowChooseArgs struct {
	Search bool `flag:"search" help:"start by typing what to look for"`
}

func init() {
	declare(command.Spec{
		Name: "window choose", Summary: "Choose among the projects, windows and panes", Group: windowKeys,
		Keys: []command.Key{{Name: "w", Summary: "Choose a window or pane"}, {Name: "f", Args: []string{"--search"}, Summary: "Find a window or pane"}},
	}, func(call *command.Call, args windowChooseArgs) error {
		if args.Search {
			return openOnScreen(call, "windows", "search")
		}
		return openOnScreen(call, "windows", "")
	})
}
