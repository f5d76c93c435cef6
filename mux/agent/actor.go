package agent

import (
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/proc"
)

// Peer is the process that a request comes from. It is placed once, as the request comes in.
type Peer struct {
	// ShellID is the session that it belongs to, if any. That session may have exited or been forgotten.
	ShellID string
	// Name is who its changes are recorded as: its session's label, or Human.
	Name string
	// InPane is true if it belongs to a pane that still runs.
	InPane bool
	PID    int
}

// Peer places a process or thread: by its pane, its terminal session, its ancestors,
// then the shell id in its environment. A process that means to can fool each of these.
func (r *Registry) Peer(pid int) Peer {
	peer := Peer{Name: Human, PID: pid}
	id, sure := r.shellIDOf(pid)
	s := r.awaitSession(id)
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case s != nil:
		if peer.ShellID, peer.InPane = id, s.Live() && !s.Outside; s.Acts() {
			peer.Name = s.Label()
		}
	case sure:
		peer.ShellID, peer.Name = id, id
	}
	return peer
}

// shellIDOf is not sure of an id from the environment, which may be another server's.
func (r *Registry) shellIDOf(pid int) (id string, sure bool) {
	if pid <= 0 {
		return "", false
	}
	if id := r.options.Mux.PaneOf(pid); id != "" {
		return id, true
	}
	if sid, err := unix.Getsid(pid); err == nil {
		if s := r.ledBy(sid); s != nil {
			return s.ShellID, true
		}
	}
	// On Linux PaneOf has ruled out every pane.
	if runtime.GOOS != "linux" || r.first(func(s *session) bool { return s.Outside && s.Live() }) != nil {
		for p := range proc.Lineage(pid) {
			if s := r.ledBy(p.PID); s != nil {
				return s.ShellID, true
			}
		}
	}
	return proc.Getenv(pid, "RAGTIME_SHELL_ID"), false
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
