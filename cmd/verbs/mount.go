package verbs

import (
	"ragtime/cmd/command"
	"ragtime/term"
)

func init() {
	declare(command.Spec{
		Name: "mount", Summary: "Mount the tree and print where", Starts: true,
		Help: "The server mounts it when it starts, so this is needed only after an unmount.",
	}, func(call *command.Call, _ command.NoArgs) error {
		if err := call.App.Mount.Mount(); err != nil {
			return err
		}
		call.Printf("%s\n", term.SafeLine(call.Home.Mount()))
		return nil
	})
	declare(command.Spec{
		Name: "umount", Summary: "Unmount the tree", Help: "The server, the panes and rt fs go on working.",
	}, func(call *command.Call, _ command.NoArgs) error { return call.App.Mount.Unmount() })
}
