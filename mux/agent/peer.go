package agent

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/mux"
	"ragtime/mux/harness"
	"ragtime/term/proc"
	"ragtime/term/pty"
)

// LaunchedVariable marks what rt launch has started, and all that descends from that.
const LaunchedVariable = "RAGTIME_LAUNCHED"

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

// Peer places a process or thread: by its ancestors, its pane, its terminal session,
// then the shell id in its environment. A process that means to can fool each of these.
func (r *Registry) Peer(pid int) Peer {
	peer := Peer{Name: Human, PID: pid}
	id, sure := r.shellIDOf(pid)
	r.awaitLaunch(id)
	pane := r.options.Mux.Pane(id)
	lent := pane != nil && isAgents(pane.Info(), pid)
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.byID[id]; s != nil {
		if peer.ShellID, peer.InPane = id, s.Live() && !s.Outside; s.Acts() || lent {
			peer.Name = s.Label()
		}
	} else if sure || lent {
		peer.ShellID, peer.Name = id, id
	}
	return peer
}

// isAgents reports whether a process is an agent's, though its pane may be the human's: an agent has
// typed there, or ran there and has left it behind.
func isAgents(pane mux.Info, pid int) bool {
	return pane.Lent || pane.Shell && proc.Getenv(proc.Environ(pid), LaunchedVariable) != ""
}

// shellIDOf is not sure of an id from the environment, which may be another server's.
func (r *Registry) shellIDOf(pid int) (id string, sure bool) {
	if pid <= 0 {
		return "", false
	}
	pane := r.options.Mux.PaneOf(pid)
	r.mu.Lock()
	mayBeOutside := r.outside[pane] > 0
	r.mu.Unlock()
	if mayBeOutside || !pty.Marks { // without which PaneOf knows nothing
		for p := range proc.Lineage(pid) {
			if id := r.ledBy(p.PID, pid); id != "" {
				return id, true
			}
		}
	}
	if pane != "" {
		return pane, true
	}
	if sid, err := unix.Getsid(pid); err == nil {
		if id := r.ledBy(sid, pid); id != "" {
			return id, true
		}
	}
	return proc.Getenv(proc.Environ(pid), "RAGTIME_SHELL_ID"), false
}

// ledBy returns the live session whose process is leader. Of a daemon's sessions, that is
// the one whose conversation the descendant's environment names, or else the last to speak.
func (r *Registry) ledBy(leader, descendant int) (shellID string) {
	r.mu.Lock()
	s := r.byPID[leader]
	daemon := s != nil && s.Daemon
	r.mu.Unlock()
	if s == nil {
		return ""
	}
	if daemon {
		env := proc.Environ(descendant)
		r.mu.Lock()
		defer r.mu.Unlock()
		s = cmp.Or(r.find(func(other *session) bool {
			names := func(entry string) bool { return strings.HasSuffix(entry, "="+other.Conversation) }
			return other.PID == leader && other.Conversation != "" && slices.ContainsFunc(env, names)
		}), s)
	}
	return s.ShellID
}

func (r *Registry) find(match func(*session) bool) *session {
	if i := slices.IndexFunc(r.sessions, match); i >= 0 {
		return r.sessions[i]
	}
	return nil
}

// identify finds the session that a hook comes from, and its agent if that still runs. A session has one
// agent, whose hooks come from one process. Any other is a session of its own, whatever it has inherited.
func (r *Registry) identify(peer Peer, kind *harness.Harness, k harness.Hook) (s *session, a *run) {
	var leader int
	var known proc.Process
	r.with(peer.ShellID, func(found *session) {
		if !found.Daemon {
			s, a, leader, known = found, found.run, found.PID, found.source
		}
	})
	sameCLI := a != nil && a.kind.Name == kind.Name
	if p, err := proc.Find(peer.PID); err == nil && p.Parent == known.PID && sameCLI {
		return s, a
	}
	source, argv, ok := proc.Caller(peer.PID, leader)
	switch {
	case !ok || r.options.Mux.PaneOf(source.PID) != r.options.Mux.PaneOf(peer.PID):
		return s, nil // its agent has died, and what adopted it is no agent
	case kind.IsDaemon(argv):
		return r.adopt(nil, kind, k, source, argv)
	case source.Is(known) || a != nil && source.PID == a.pid:
		if !sameCLI {
			return s, nil // its last words
		}
	case s == nil || s.Outside || leader == 0 || !proc.Descends(source.PID, leader):
		return r.adopt(nil, kind, k, source, argv)
	case a == nil || !a.alive():
		return r.adopt(s, kind, k, source, argv)
	case !sameCLI || known.Runs() || !proc.Descends(source.PID, a.pid):
		return r.adopt(nil, kind, k, source, argv)
	}
	// A CLI may be a launcher, so its first hook shows which of its processes runs them.
	r.update(func() { s.source = source })
	return s, a
}

// adopt makes an agent known that Ragtime did not launch: that of a pane's session or, with none, an outside one.
func (r *Registry) adopt(s *session, kind *harness.Harness, k harness.Hook, source proc.Process, argv []string) (_ *session, a *run) {
	cwd := cmp.Or(k.Cwd, proc.Dir(source.PID))
	place := r.options.Locate(cwd)
	daemon := kind.IsDaemon(argv)
	environ := proc.Environ(source.PID)
	command := kind.WithProfile(commandOf(kind, argv), func(name string) string { return proc.Getenv(environ, name) })
	r.update(func() {
		if s == nil {
			s = r.outsider(kind, k, source, daemon)
		}
		if r.closed || k.Event == harness.SessionEnd && (s == nil || s.run == nil || !s.Outside) {
			return
		}
		if s == nil {
			s = r.newOutsider(kind)
		}
		if s.Outside && !s.Live() {
			s.Daemon, s.Started = daemon, time.Now()
			r.runOutside(s, source)
		} else if s.Outside {
			r.byPID[s.PID] = s
		} else if s.run != nil && !s.run.alive() {
			r.agentEnded(s)
		}
		if s.run == nil && s.Live() {
			s.startIn(cwd, place)
			r.begin(s, kind, command, source.PID)
			s.source, s.Conversation = source, conversationOf(k)
		}
		a = s.run
	})
	return s, a
}

// outsider returns the known session of an agent that has no pane of its own. One that
// resumes a conversation gets its name, and so its mail, back.
func (r *Registry) outsider(kind *harness.Harness, k harness.Hook, source proc.Process, daemon bool) *session {
	if s := r.byPID[source.PID]; s != nil && s.Outside && !daemon {
		return s
	}
	conversation := conversationOf(k)
	return r.find(func(s *session) bool {
		return s.Outside && s.Agent == kind.Name && s.Conversation == conversation &&
			(!s.Live() && conversation != "" || daemon && s.PID == source.PID)
	})
}

// newOutsider's id starts with a letter that no pane's id has.
func (r *Registry) newOutsider(kind *harness.Harness) *session {
	id := ""
	for id == "" || r.lookup(id) != nil {
		id = fmt.Sprintf("o%05x", rand.N(1<<20))
	}
	s := r.add(stored{Session: Session{Name: kind.Name + "-" + id, ShellID: id, Outside: true, State: Exited}})
	if err := os.MkdirAll(r.dirOf(s), 0o700); err != nil {
		r.options.Log.Warn("an outside agent will have no trace", "error", err)
	}
	return s
}

func (r *Registry) runOutside(s *session, p proc.Process) {
	s.PID, s.Born, s.source, s.startedIn = p.PID, p.Born, p, r.options.Mux.PaneOf(p.PID)
	r.byPID[s.PID] = s
	r.outside[s.startedIn]++
	r.enter(s, Starting, "")
}

// commandOf finds the CLI's own command line in that of an interpreter that runs it.
func commandOf(kind *harness.Harness, argv []string) []string {
	i := slices.IndexFunc(argv, func(word string) bool { return strings.HasPrefix(filepath.Base(word), kind.Program) })
	if i < 0 {
		return []string{kind.Program}
	}
	if filepath.Base(argv[i]) == kind.Program { // it may not be on the PATH
		return argv[i:]
	}
	return append([]string{kind.Program}, argv[i+1:]...)
}
