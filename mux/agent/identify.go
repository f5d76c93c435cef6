package agent

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ragtime/mux/harness"
	"ragtime/term/proc"
)

// identify finds the session that a hook comes from. An agent that Ragtime did
// not launch becomes known here. own is false for the hooks of an agent that
// has gone, or that the session's agent runs as a tool.
func (r *Registry) identify(peer Peer, kind *harness.Harness, k harness.Hook) (s *session, a *run, own bool) {
	s, pid := r.awaitSession(peer.ShellID), peer.PID
	var leader, known int
	r.update(func() {
		if s != nil && s.run != nil {
			a, known = s.run, s.run.source
		}
		if s != nil {
			leader = s.PID
		}
	})
	if p, err := proc.Find(pid); err == nil && p.Parent == known && a != nil && a.kind.Name == kind.Name {
		return s, a, true
	}
	source, argv, ok := proc.Caller(pid, leader)
	if !ok {
		return s, nil, false
	}
	if a != nil && a.alive() {
		// Its first hook shows which of its processes runs them; those below that one are its tools.
		own = a.kind.Name == kind.Name && (source.PID == known || known == 0 || !proc.Descends(source.PID, known))
		if own && source.PID != known {
			r.update(func() { a.source = source.PID })
		}
		return s, a, own
	}
	if k.Event == harness.SessionEnd {
		return s, nil, false
	}
	return r.adopt(s, kind, k, source, argv)
}

func (r *Registry) adopt(s *session, kind *harness.Harness, k harness.Hook, source proc.Process, argv []string) (_ *session, a *run, own bool) {
	project, branch, worktree := r.host.Locate(k.Cwd)
	r.update(func() {
		if s == nil && !r.closed {
			s = r.outsider(kind, k, source)
		}
		if s == nil || !s.Live() || r.closed {
			return
		}
		if s.run != nil && !s.run.alive() && !s.Outside {
			r.agentEnded(s, "exited")
		}
		if s.run == nil {
			if k.Cwd != "" {
				s.Cwd, s.Project, s.Branch, s.Worktree = k.Cwd, project, branch, worktree
			}
			r.begin(s, kind, commandOf(kind, argv), source.PID)
			s.run.source = source.PID
		}
		a, own = s.run, true
	})
	return s, a, own
}

// commandOf finds the CLI's own command line in that of an interpreter that runs it.
func commandOf(kind *harness.Harness, argv []string) []string {
	i := slices.IndexFunc(argv, func(word string) bool { return strings.HasPrefix(filepath.Base(word), kind.Program) })
	if i < 0 {
		return []string{kind.Program}
	}
	return append([]string{kind.Program}, argv[i+1:]...)
}

// outsider returns the session of an agent that runs elsewhere. One that
// resumes a conversation gets its name, and so its mail, back.
func (r *Registry) outsider(kind *harness.Harness, k harness.Hook, source proc.Process) *session {
	var s *session
	for _, other := range r.sessions {
		if other.Outside && other.PID == source.PID {
			return other
		}
		if other.Outside && !other.Live() && k.Conversation != "" && other.Conversation == k.Conversation {
			s = other
		}
	}
	if s == nil {
		id := r.outsideID()
		s = &session{Session: Session{Name: kind.Name + "-" + id, ShellID: id, Outside: true}}
		s.trace = r.traceOf(s.Session)
		if err := os.MkdirAll(filepath.Dir(s.trace.path), 0o700); err != nil {
			r.options.Log.Warn("an outside agent will have no trace", "error", err)
		}
		r.sessions = append(r.sessions, s)
	}
	s.PID, s.born, s.Started = source.PID, source.Born, time.Now()
	r.enter(s, Starting, "")
	return s
}

// outsideID starts with a letter that no pane's id has.
func (r *Registry) outsideID() string {
	for {
		if id := fmt.Sprintf("o%05x", rand.N(1<<20)); r.lookup(id) == nil {
			return id
		}
	}
}
