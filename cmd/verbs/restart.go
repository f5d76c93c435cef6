package verbs

import (
	"fmt"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
)

func init() {
	declare(command.Spec{
		Name: "restart", Summary: "Restart the server with this version of rt, keeping every pane", Where: command.Local,
		Help: "Run it after an upgrade. Agents, shells and attached terminals go on. If the new server cannot start,\n" +
			"this says why, and the earlier one comes back.",
	}, func(call *command.Call, _ command.NoArgs) error {
		// The server that runs has the last good settings, and a new one would have the defaults.
		if _, problem := loadSettings(call); problem != nil {
			return fmt.Errorf("the server was not restarted, and no pane has ended: %w", problem)
		}
		if err := client.Restart(call.Home); err != nil {
			return err
		}
		return status(call, command.Query{})
	})
}
