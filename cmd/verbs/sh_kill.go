package verbs

import (
	"errors"
	"fmt"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/agent"
)

type shKillArgs struct {
	Names  []string `arg:"NAME" complete:"session"`
	Forget bool     `flag:"forget" help:"also drop the session, with its output, trace, variables and unread mail"`
}

func init() {
	declare(command.Spec{
		Name: "sh kill", Summary: "End panes, with every process that they started",
		Help: "Processes get SIGHUP. Any that stay get SIGTERM and then SIGKILL, a second apart. The session's output stays readable.\n" +
			"With --forget, earlier sessions of that name in the same project are dropped too.",
	}, shKill)
}

func shKill(call *command.Call, args shKillArgs) error {
	var panes []*mux.Pane
	named := map[string]agent.Session{}
	for _, name := range args.Names {
		session, err := call.App.Agents.Find(name)
		if err != nil {
			return err
		}
		named[name] = session
		if pane := call.App.Mux.Pane(session.ShellID); pane != nil {
			panes = append(panes, pane)
		} else if session.Live() {
			return fmt.Errorf("%s runs outside Ragtime; end it in its own terminal", name)
		}
	}
	if err := call.App.Mux.Kill(panes...); err != nil || !args.Forget {
		return err
	}
	var failures []error
	for _, s := range call.App.Agents.All() {
		last, byName := named[s.Name]
		if _, byID := named[s.ShellID]; byID || byName && (s.ShellID == last.ShellID || s.Replaced && s.Project == last.Project) {
			failures = append(failures, call.App.Agents.Forget(s.ShellID))
		}
	}
	call.App.Agents.Sync()
	return errors.Join(append(failures, call.App.Score.Scrub())...)
}
