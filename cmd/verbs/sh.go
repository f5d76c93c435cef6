package verbs

import "ragtime/cmd/command"

type shArgs struct {
	Name string `flag:"name" value:"NAME" help:"the session's name; by default <shell>-<shell id>"`
}

func init() {
	declare(command.Spec{Name: "sh", Summary: "Open a shell in a new pane, and attach to it", Starts: true},
		func(call *command.Call, args shArgs) error {
			return shNew(call, shNewArgs{paneArgs: paneArgs{Name: args.Name}, Attach: true})
		})
}
