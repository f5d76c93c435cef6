package agent

import (
	"maps"
	"time"

	"ragtime/mux"
	"ragtime/mux/attention"
	"ragtime/mux/harness"
	"ragtime/term/proc"
)

// launch is a pane whose process may run before the mux has said so.
type launch struct {
	started  chan struct{}
	deadline time.Time
}

// launchPatience is how long a launch is waited for. One that fails sends no word.
const launchPatience = 5 * time.Second

// Expect notes that a pane is about to start, so that its very first write is not taken
// for the human's. The rules first finish with the last session that had its name.
func (r *Registry) Expect(pane *mux.Launch) {
	if old, ok := r.Get(pane.Name); ok && old.ShellID != pane.ID {
		project := r.options.Locate(pane.Dir).Project
		r.with(old.ShellID, func(s *session) {
			r.announce(s, Event{Type: EventReused, NextProject: project, Mail: s.box.All()})
		})
	}
	r.Sync()
	r.update(func() {
		maps.DeleteFunc(r.launching, func(_ string, l launch) bool { return time.Now().After(l.deadline) })
		r.launching[pane.ID] = launch{make(chan struct{}), time.Now().Add(launchPatience)}
	})
}

func (r *Registry) awaitLaunch(shellID string) {
	r.mu.Lock()
	l, waiting := r.launching[shellID]
	r.mu.Unlock()
	if waiting {
		select {
		case <-l.started:
		case <-time.After(time.Until(l.deadline)):
		}
	}
}

// Follow keeps a session for each pane. Give it every event of the mux.
func (r *Registry) Follow(e mux.Event) {
	switch e.Kind {
	case mux.Started:
		r.paneStarted(e.Pane)
	case mux.Restored:
		r.paneRestored(e.Pane)
	case mux.Adopted:
		r.paneAdopted(e.Pane)
	case mux.Exited:
		r.with(e.Pane.ID(), func(s *session) { r.exit(s, e.Pane.Info().Exit.String()) })
	case mux.Forgotten:
		r.with(e.Pane.ID(), r.forget)
	case mux.JobChanged:
		r.paneMoved(e.Pane)
	case mux.StatusReported:
		r.with(e.Pane.ID(), func(s *session) {
			if s.run != nil && e.Status.ID == "" {
				s.run.report = e.Status
				s.run.wake.Raise()
			}
		})
	default:
	}
}

// sessionFor returns the pane's session, which it makes if need be.
func (r *Registry) sessionFor(pane *mux.Pane, info mux.Info) (s *session) {
	if s = r.byID[info.ID]; s == nil {
		s = r.add(stored{Session: Session{Name: info.Name, ShellID: info.ID, Cwd: info.Cwd, Started: info.Started}})
	}
	s.pane, s.Command, s.Interactive, r.dirty = pane, info.Command, info.Shell, true
	return s
}

func (r *Registry) paneStarted(pane *mux.Pane) {
	info := pane.Info()
	place := r.options.Locate(info.Cwd)
	argv := info.Command
	if !info.Shell && len(info.Resume) > 0 {
		argv = info.Resume
	}
	r.update(func() {
		s := r.sessionFor(pane, info)
		s.startIn(info.Cwd, place)
		s.PID, s.Started, s.Agent, s.Tools, s.Resumable, r.byPID[info.PID] = info.PID, info.Started, "", "", false, s
		if team, ok := r.teams[s.Name]; ok {
			s.Team = team
			delete(r.teams, s.Name)
		}
		r.enter(s, Shell, "")
		if kind := r.Harnesses().ByCommand(argv); kind != nil {
			r.begin(s, kind, argv, info.PID)
		} else if !info.Shell {
			r.announce(s, Event{Type: EventStart})
		}
		r.save(s)
		r.mailChanged(s)
		if l, ok := r.launching[info.ID]; ok {
			close(l.started)
			delete(r.launching, info.ID)
		}
	})
}

func (r *Registry) paneRestored(pane *mux.Pane) {
	info := pane.Info()
	place := r.options.Locate(info.Dir)
	r.update(func() {
		s := r.sessionFor(pane, info)
		s.Resumable = len(info.Resume) > 0
		if s.State == "" { // the last server died before it could store the session
			s.startIn(info.Dir, place)
			r.stopped(s)
		}
	})
}

// paneMoved follows a shell from one directory to another. An agent keeps the project that it started in.
func (r *Registry) paneMoved(pane *mux.Pane) {
	cwd := pane.Info().Cwd
	place := r.options.Locate(cwd)
	r.with(pane.ID(), func(s *session) {
		set(r, &s.Cwd, cwd)
		set(r, &s.Branch, place.Branch)
		if !s.Acts() {
			set(r, &s.Project, place.Project)
			set(r, &s.Worktree, place.Worktree)
			set(r, &s.Port, place.Port)
		}
	})
}

// Launching says that a process is about to become an agent. It returns the
// session, or false if this is not the agent of a pane, such as one that
// another agent runs as a tool. typed is the wrapper that a shell was given, if any.
func (r *Registry) Launching(peer Peer, argv, typed []string, cwd string) (launched Session, ok bool) {
	kind := r.Harnesses().ByCommand(argv)
	if pane, _ := r.Get(peer.ShellID); kind == nil || pane.Outside || !proc.Descends(peer.PID, pane.PID) {
		return Session{}, false
	}
	place := r.options.Locate(cwd)
	r.with(peer.ShellID, func(s *session) {
		if s.run != nil && s.run.pid != peer.PID && !s.run.alive() {
			r.agentEnded(s)
		}
		if ok = s.Live() && (s.run == nil || s.run.pid == peer.PID); ok && s.run == nil {
			s.startIn(cwd, place)
			r.begin(s, kind, argv, peer.PID)
		}
		if ok {
			defer r.keep(s)
			if s.run.argv, s.run.wrapper = argv, typed; !s.Interactive && r.Harnesses().ByCommand(s.Command) == nil {
				s.run.wrapper = s.Command
			}
			if conversation := kind.Resumes(argv); s.Interactive || conversation != "" {
				s.setResume(s.run, conversation)
			}
		}
		launched = s.Session
	})
	return launched, ok
}

// begin makes a process the session's agent.
func (r *Registry) begin(s *session, kind *harness.Harness, argv []string, pid int) {
	s.Agent, s.Conversation, s.Tools, s.ContextPercent, s.source = kind.Name, "", "", nil, proc.Process{}
	r.enter(s, Starting, "")
	r.follow(s, kind, argv, pid)
	r.announce(s, Event{Type: EventStart})
	r.save(s)
	if s.Interactive {
		s.setResume(s.run, kind.Resumes(argv))
	}
}

// agentEnded deals with the end of an agent. That of a pane's own process is the mux's to report.
func (r *Registry) agentEnded(s *session) {
	const reason = "exited"
	if s.Outside {
		r.exit(s, reason)
		r.prune()
		return
	}
	a := s.run
	a.stop()
	s.run = nil
	r.setNoHooks(s, "")
	r.enter(s, Shell, "")
	// A script that asks an agent one question is itself the worker, and keeps its task.
	if s.Interactive || !a.headless {
		r.announce(s, Event{Type: EventExit, Reason: reason})
	}
	if s.Interactive {
		s.pane.SetResume(nil)
	}
	s.Agent, s.Conversation, s.Model, s.Tools, s.ContextPercent = "", "", "", "", nil
	r.save(s)
	r.mailChanged(s)
}

// exit ends a session. It stays readable.
func (r *Registry) exit(s *session, reason string) {
	if !s.Live() {
		return
	}
	if s.run != nil {
		s.run.stop()
	}
	if r.byPID[s.PID] == s {
		delete(r.byPID, s.PID)
	}
	if s.Outside {
		r.outside[s.startedIn]--
	}
	r.setNoHooks(s, "")
	s.run, s.PID, s.Resumable = nil, 0, s.pane != nil && len(s.pane.Info().Resume) > 0
	r.enter(s, Exited, reason)
	r.announce(s, Event{Type: EventExit, Reason: reason})
	r.save(s)
	r.mailChanged(s)
}

// enter changes a session's state, and what the human is asked to see with it.
func (r *Registry) enter(s *session, state State, detail string) {
	changed := set(r, &s.Detail, detail)
	if set(r, &s.State, state) {
		s.Since, s.Until = time.Now(), time.Time{}
		r.callHuman(s, attention.Finished, "")
	} else if !changed {
		return
	}
	r.callToDialog(s)
}

func (r *Registry) callToDialog(s *session) {
	dialog := ""
	if s.State == NeedsYou {
		dialog = s.Name + " is waiting for an answer"
		if s.Detail != "" {
			dialog += ": " + s.Detail
		}
	}
	r.callHuman(s, attention.Dialog, dialog)
}
