package agent

import (
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/mux/agent/proc"
)

// ByPID returns the session that a process or thread belongs to: by its pane,
// its terminal session, its ancestors, then the shell id in its environment.
// A process that means to can fool each of these.
func (r *Registry) ByPID(pid int) (Session, bool) {
	s := r.sessionOf(pid)
	if s == nil {
		return Session{}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return s.Session, true
}

// Actor returns the name under which a process's changes are recorded: its
// session's, or Human.
func (r *Registry) Actor(pid int) string {
	if s, ok := r.ByPID(pid); ok && s.Acts() {
		return s.Name
	}
	return Human
}

func (r *Registry) sessionOf(pid int) *session {
	if pid <= 0 {
		return nil
	}
	if pane := r.options.Mux.PaneOf(pid); pane != nil {
		return r.awaitSession(pane.ID())
	}
	if sid, err := unix.Getsid(pid); err == nil {
		if s := r.ledBy(sid); s != nil {
			return s
		}
	}
	// On Linux PaneOf has ruled out every pane.
	if runtime.GOOS != "linux" || r.first(func(s *session) bool { return s.Outside && s.Live() }) != nil {
		for p := range proc.Lineage(pid) {
			if s := r.ledBy(p.PID); s != nil {
				return s
			}
		}
	}
	if id := proc.Getenv(pid, "RAGTIME_SHELL_ID"); id != "" {
		return r.awaitSession(id)
	}
	return nil
}

func (r *Registry) ledBy(pid int) *session {
	return r.first(func(s *session) bool { return s.PID == pid && s.Live() })
}

func (r *Registry) first(match func(*session) bool) *session {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.sessions, match); i >= 0 {
		return r.sessions[i]
	}
	return nil
}

// launching is a pane whose process may run before the mux has said so.
type launching struct {
	started  chan struct{}
	deadline time.Time
}

// launchPatience is how long a launch is waited for. One that fails sends no word.
const launchPatience = 5 * time.Second

// Expect notes that a pane is about to start, so that its very first write is
// not taken for the human's. Rules first hear of any exit, which may be that of
// the last session with its name.
func (r *Registry) Expect(shellID string) {
	r.Sync()
	r.update(func() {
		for id, l := range r.launching {
			if time.Now().After(l.deadline) {
				delete(r.launching, id)
			}
		}
		r.launching[shellID] = launching{make(chan struct{}), time.Now().Add(launchPatience)}
	})
}

func (r *Registry) awaitSession(shellID string) *session {
	r.mu.Lock()
	l, waiting := r.launching[shellID]
	r.mu.Unlock()
	if waiting {
		select {
		case <-l.started:
		case <-time.After(time.Until(l.deadline)):
		}
	}
	return r.first(func(s *session) bool { return s.ShellID == shellID })
}
