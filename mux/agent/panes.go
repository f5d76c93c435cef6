package agent

import (
	"path/filepath"
	"time"

	"ragtime/mux"
	"ragtime/mux/attention"
	"ragtime/mux/harness"
)

// Follow keeps a session for each pane. Give it every event of the mux.
func (r *Registry) Follow(e mux.Event) {
	switch e.Kind {
	case mux.Started:
		r.paneStarted(e.Pane)
	case mux.Restored:
		r.paneRestored(e.Pane)
	case mux.Exited:
		r.withPane(e.Pane, func(s *session) { r.exit(s, e.Pane.Info().Exit.String()) })
	case mux.Forgotten:
		r.withPane(e.Pane, r.forget)
	case mux.JobChanged:
		r.paneMoved(e.Pane)
	case mux.StatusReported:
		r.withPane(e.Pane, func(s *session) {
			if s.run != nil && e.Status.ID == "" {
				s.run.report = e.Status
				s.run.poke()
			}
		})
	default:
	}
}

func (r *Registry) withPane(pane *mux.Pane, f func(*session)) {
	r.update(func() {
		if s := r.lookup(pane.ID()); s != nil && !r.closed {
			f(s)
		}
	})
}

// sessionFor returns the pane's session, which it makes if need be.
func (r *Registry) sessionFor(pane *mux.Pane, info mux.Info) (s *session, made bool) {
	if s = r.lookup(info.ID); s == nil {
		s, made = &session{Session: Session{Name: info.Name, ShellID: info.ID, Cwd: info.Cwd, Started: info.Started}}, true
		s.trace = r.traceOf(s.Session)
		if old := r.lookup(info.Name); old != nil {
			r.exit(old, "a pane took its name")
			old.Replaced = true
		}
		r.sessions = append(r.sessions, s)
	}
	s.pane, s.Command, s.Interactive, r.dirty = pane, info.Command, info.Shell, true
	return s, made
}

func (r *Registry) traceOf(s Session) *TraceLog {
	dir := r.options.PaneDir
	if s.Outside {
		dir = r.options.OutsideDir
	}
	return &TraceLog{path: filepath.Join(dir, s.ShellID, "events.jsonl")}
}

func (r *Registry) paneStarted(pane *mux.Pane) {
	info := pane.Info()
	project, branch, worktree := r.host.Locate(info.Cwd)
	argv := info.Command
	if !info.Shell && len(info.Resume) > 0 {
		argv = info.Resume
	}
	r.update(func() {
		s, _ := r.sessionFor(pane, info)
		s.PID, s.Started, s.Cwd, s.Project, s.Branch = info.PID, info.Started, info.Cwd, project, branch
		s.Agent, s.Resumable, s.Worktree = "", false, worktree
		if team, ok := r.teams[s.Name]; ok {
			s.Team = team
			delete(r.teams, s.Name)
		}
		r.enter(s, Shell, "")
		if kind := r.Harnesses().ByCommand(argv); kind != nil {
			r.begin(s, kind, argv, info.PID)
		} else if !info.Shell {
			r.announceStart(s)
		}
		r.review(s)
		if l, ok := r.launching[info.ID]; ok {
			close(l.started)
			delete(r.launching, info.ID)
		}
	})
}

func (r *Registry) paneRestored(pane *mux.Pane) {
	info := pane.Info()
	r.update(func() {
		s, made := r.sessionFor(pane, info)
		s.Resumable = len(info.Resume) > 0
		if made { // the last server died before it could store the session
			r.stopped(s)
		}
		r.review(s)
	})
}

// paneMoved follows a shell from one directory to another. An agent keeps the project that it started in.
func (r *Registry) paneMoved(pane *mux.Pane) {
	cwd := pane.Info().Cwd
	project, branch, worktree := r.host.Locate(cwd)
	r.withPane(pane, func(s *session) {
		set(r, &s.Cwd, cwd)
		set(r, &s.Branch, branch)
		if !s.Acts() {
			set(r, &s.Project, project)
			set(r, &s.Worktree, worktree)
		}
	})
}

// Launching says that a process is about to become an agent. It returns the
// session, or false if this is not the agent of a pane, such as one that
// another agent runs as a tool.
func (r *Registry) Launching(peer Peer, argv []string, cwd string) (session Session, ok bool) {
	kind, s, pid := r.Harnesses().ByCommand(argv), r.awaitSession(peer.ShellID), peer.PID
	if kind == nil || s == nil {
		return Session{}, false
	}
	project, branch, worktree := r.host.Locate(cwd)
	r.update(func() {
		if s.run != nil && s.run.pid != pid && !s.run.alive() {
			r.agentEnded(s, "exited")
		}
		if ok = s.pane != nil && s.Live() && (s.run == nil || s.run.pid == pid); ok && s.run == nil {
			s.Cwd, s.Project, s.Branch, s.Worktree = cwd, project, branch, worktree
			r.begin(s, kind, argv, pid)
		}
		session = s.Session
	})
	return session, ok
}

// begin makes a process the session's agent.
func (r *Registry) begin(s *session, kind *harness.Harness, argv []string, pid int) {
	a := newRun(kind, argv, pid)
	s.run, s.Agent, s.Conversation, s.ContextPercent = a, kind.Name, "", nil
	r.enter(s, Starting, "")
	r.announceStart(s)
	if s.Interactive && !a.headless {
		s.pane.SetResume(kind.Resume(argv, ""))
	}
	go r.supervise(s, a)
}

// agentEnded deals with the end of an agent's process. A pane's own process is the mux's to report.
func (r *Registry) agentEnded(s *session, reason string) {
	if s.Outside {
		r.exit(s, reason)
		r.prune()
		return
	}
	a := s.run
	a.stop()
	s.run = nil
	r.enter(s, Shell, "")
	// A script that asks an agent one question is itself the worker, and keeps its task.
	if s.Interactive || !a.headless {
		r.announceExit(s, reason)
	}
	if s.Interactive {
		s.pane.SetResume(nil)
	}
	s.Agent, s.Conversation, s.Model, s.ContextPercent = "", "", "", nil
	r.review(s)
}

// exit ends a session. It stays readable.
func (r *Registry) exit(s *session, reason string) {
	if !s.Live() {
		return
	}
	if s.run != nil {
		s.run.stop()
		s.run = nil
	}
	s.PID, s.Resumable = 0, s.pane != nil && len(s.pane.Info().Resume) > 0
	r.enter(s, Exited, reason)
	r.announceExit(s, reason)
	r.review(s)
}

// enter changes a session's state, and the needs that go with it.
func (r *Registry) enter(s *session, state State, detail string) {
	set(r, &s.Detail, detail)
	if set(r, &s.State, state) {
		s.Since = time.Now()
		r.needFor(s, attention.Finished, "")
	}
	dialog := ""
	if state == NeedsYou {
		dialog = s.Name + " is waiting for an answer"
		if detail != "" {
			dialog += ": " + detail
		}
	}
	r.needFor(s, attention.Dialog, dialog)
}
