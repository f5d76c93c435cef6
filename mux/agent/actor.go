package agent

import (
	"golang.org/x/sys/unix"

	"ragtime/mux/agent/proc"
)

// ByPID returns the session that a process or thread belongs to: by its
// terminal session, then its ancestors, then the shell id in its environment.
// This labels cooperating processes; it is not authentication.
func (r *Registry) ByPID(pid int) (Session, bool) {
	if pid <= 0 {
		return Session{}, false
	}
	if sid, err := unix.Getsid(pid); err == nil {
		if s, ok := r.ledBy(sid); ok {
			return s, true
		}
	}
	for p := range proc.Lineage(pid) {
		if s, ok := r.ledBy(p.PID); ok {
			return s, true
		}
	}
	if id := proc.Getenv(pid, "RAGTIME_SHELL_ID"); id != "" {
		return r.Get(id)
	}
	return Session{}, false
}

// Actor returns the name under which a process's changes are recorded: its
// session's, or Human.
func (r *Registry) Actor(pid int) string {
	if s, ok := r.ByPID(pid); ok && s.Acts() {
		return s.Name
	}
	return Human
}

func (r *Registry) ledBy(pid int) (Session, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.sessions {
		if s.PID == pid && s.Live() {
			return s.Session, true
		}
	}
	return Session{}, false
}
