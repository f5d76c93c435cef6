package launch

import (
	"slices"
	"time"

	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/mux/harness"
	"ragtime/term/proc"
	"ragtime/term/rescue"
)

// wrapperPatience is how long a new job has to reach rt launch, or to call a hook.
const wrapperPatience = 2 * time.Second

// follow searches a pane for an agent a little after its job, its title or its status has changed.
func (l *launcher) follow(e mux.Event) {
	if !slices.Contains([]mux.EventKind{mux.Started, mux.JobChanged, mux.TitleChanged, mux.StatusReported}, e.Kind) {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, already := l.awaited[e.Pane]
	if !already || e.Kind == mux.StatusReported {
		l.awaited[e.Pane] = e
	}
	if already {
		return
	}
	rescue.After(wrapperPatience, "the search for an agent with no hooks", func() {
		found := l.search(e.Pane.ID())
		l.mu.Lock()
		last := l.awaited[e.Pane]
		delete(l.awaited, e.Pane)
		l.mu.Unlock()
		if found && last.Kind == mux.StatusReported {
			l.app.Agents.Follow(last) // it came before there was an agent to take it
		}
	})
}

// search makes a CLI that no shim caught, as one typed by its full path, the pane's agent.
func (l *launcher) search(shellID string) (found bool) {
	session, _ := l.app.Agents.Get(shellID)
	if session.State != agent.Shell {
		return false
	}
	for process := range proc.Foreground(session.PID) {
		kind, argv := l.app.Agents.Harnesses().ByProcess(proc.Args(process.PID))
		if kind == nil || isOurs(argv[0]) {
			continue
		}
		if env := parseEnvironment(proc.Environ(process.PID)); env[launchedVariable] == "" {
			peer := agent.Peer{ShellID: shellID, PID: process.PID}
			_, found = l.app.Agents.Launching(peer, kind.WithProfile(argv, env.get), nil, proc.Dir(process.PID))
			if found && kind.HasHooks() && !kind.IsSetUp(harness.User{Getenv: env.get}) {
				l.app.Agents.NoHooks(shellID, kind.NoHooks(kind.SetupRemedy()))
			}
		}
		break
	}
	return found
}
