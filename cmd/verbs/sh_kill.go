package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux"
)

type shKillArgs struct {
	Names  []string `arg:"NAME" complete:"session"`
	Forget bool     `flag:"forget" help:"also drop the session from the list, and delete its output and trace"`
}

func init() {
	declare(command.Spec{
		Name: "sh kill", Summary: "End panes, with every process that they started",
		Help: "Processes get SIGHUP and SIGTERM, and SIGKILL a second later. The session's output stays readable.",
	}, shKill)
}

func shKill(call *command.Call, args shKillArgs) error {
	var panes []*mux.Pane
	for _, name := range args.Names {
		pane, err := call.App.Pane(name)
		if err == nil {
			panes = append(panes, pane)
		} else if _, outside := call.App.Agents.Get(name); !outside || !args.Forget {
			return err
		}
	}
	if err := call.App.Mux.Kill(panes...); err != nil || !args.Forget {
		return err
	}
	for _, name := range args.Names {
		if _, known := call.App.Agents.Get(name); known { // retention may have got there first
			if err := call.App.Agents.Dismiss(name); err != nil {
				return err
			}
		}
	}
	return nil
}
