package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type shKillArgs struct {
	Names []string `arg:"NAME" complete:"session"`
}

func init() {
	declare(command.Spec{
		Name: "sh kill", Summary: "End panes, with every process that they started",
		Help: "Processes get SIGHUP and SIGTERM, and SIGKILL a second later. The session's output stays readable.\n" +
			"Killing a session that has already exited dismisses it, and deletes its output.",
	}, shKill)
}

func shKill(call *command.Call, args shKillArgs) error {
	var panes, exited []*mux.Pane
	for _, name := range args.Names {
		pane, err := call.App.Mux.Find(name)
		if err != nil {
			return err
		}
		if panes = append(panes, pane); pane.Info().State != mux.Running {
			exited = append(exited, pane)
		}
	}
	if err := call.App.Mux.Kill(panes...); err != nil {
		return err
	}
	for _, pane := range exited {
		if err := call.App.Mux.Forget(pane); err != nil {
			return err
		}
	}
	return nil
}
