package verbs

import "ragtime/cmd/command"

type copyModeArgs struct {
	Pages int `flag:"pages" value:"N" help:"start this many pages back"`
}

func init() {
	declare(command.Spec{
		Name: "copy-mode", Summary: "Scroll, search and copy", Group: "Terminal", Where: command.UI,
		Keys: []command.Key{{Name: "["}, {Name: "pgup", Args: []string{"--pages", "1"}, Summary: "Scroll back a page"}},
	}, func(call *command.Call, args copyModeArgs) error {
		return call.Client.CopyMode(args.Pages)
	})
}
