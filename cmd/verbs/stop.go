package verbs

import (
	"errors"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
)

func init() {
	declare(command.Spec{
		Name: "stop", Summary: "End every pane, unmount and stop the server", Where: command.Local,
		Help: "Records stay, and the next start brings the windows back. To keep the panes, use rt restart.\nWith nothing running, this does nothing.",
	}, func(call *command.Call, _ command.NoArgs) error {
		if err := client.Stop(call.Home); !errors.Is(err, client.ErrNoServer) {
			return err
		}
		return nil
	})
}
