package agent

import (
	"slices"
	"sync"
	"time"

	"ragtime/mux"
	"ragtime/mux/harness"
	"ragtime/term/proc"
	"ragtime/term/watch"
)

// lookInterval is the least time between two looks that output causes.
const lookInterval = 25 * time.Millisecond

// run is one agent's process, from its start to its exit. The registry's lock
// guards all but the first block.
type run struct {
	kind     *harness.Harness
	argv     []string
	pid      int
	headless bool
	wake     watch.Signal
	done     chan struct{}
	stop     func()
	looking  sync.Mutex // keeps an older screen from replacing a newer one

	// source is the process that its hooks come from: pid, or a child of it.
	source int
	evidence
	courier
	// opening is text that waits for the first prompt.
	opening string
	// worked is true from a turn until the human is told that it has finished.
	worked bool
	// idleAnnounced is true from agent-idle until the next turn.
	idleAnnounced bool
	// due is when it must be looked at, even if nothing happens.
	due time.Time
}

func newRun(kind *harness.Harness, argv []string, pid int) *run {
	a := &run{
		kind: kind, argv: argv, pid: pid, headless: kind.Headless(argv),
		wake: watch.NewSignal(), done: make(chan struct{}), evidence: evidence{told: Starting},
	}
	a.stop = sync.OnceFunc(func() {
		close(a.done)
		a.land()
	})
	return a
}

func (a *run) poke() { a.wake.Raise() }

func (a *run) alive() bool {
	_, err := proc.Find(a.pid)
	return err == nil
}

// inFront reports whether keys go to the agent, and not to the shell that started it.
func (a *run) inFront() bool {
	p, err := proc.Find(a.pid)
	return err == nil && p.Foreground
}

// lookAt asks for another look at a time. Each look starts afresh.
func (a *run) lookAt(t time.Time) {
	if a.due.IsZero() || t.Before(a.due) {
		a.due = t
	}
}

// supervise looks at an agent whenever something happens to it. Nothing wakes it while all is quiet.
func (r *Registry) supervise(s *session, a *run) {
	r.mu.Lock()
	pane, ownsPane := s.pane, s.pane != nil && s.PID == a.pid
	r.mu.Unlock()
	output := watch.NewSignal()
	if pane != nil {
		defer pane.WatchOutput(func(*mux.Pane) { output.Raise() })()
	}
	if !ownsPane {
		defer r.watchExit(s, a)()
	}
	for {
		var due time.Time
		r.survive(func() { due = r.look(s, a, pane, nil) })
		var timer <-chan time.Time
		if !due.IsZero() {
			timer = time.After(time.Until(due))
		}
		select {
		case <-a.done:
			return
		case <-a.wake:
		case <-timer:
		case <-output:
			select {
			case <-a.wake:
			case <-time.After(lookInterval):
			}
		}
	}
}

func (r *Registry) watchExit(s *session, a *run) (cancel func()) {
	ended := func() {
		r.update(func() {
			if s.run == a && !r.closed {
				r.agentEnded(s, "exited")
			}
		})
	}
	cancel, err := proc.OnExit(a.pid, ended)
	if err == nil {
		return cancel
	}
	if a.alive() {
		r.options.Log.Warn("an agent's exit will go unnoticed", "session", s.Name, "error", err)
	} else {
		ended()
	}
	return func() {}
}

// look reads the screen, applies news if there is any, and acts on what it finds.
func (r *Registry) look(s *session, a *run, pane *mux.Pane, news func()) (due time.Time) {
	a.looking.Lock()
	defer a.looking.Unlock()
	var screen harness.Screen
	if pane != nil && !a.headless {
		screen = screenOf(pane)
	}
	r.update(func() {
		if s.run != a || r.closed {
			return
		}
		a.due = time.Time{}
		if screen.Lines != nil {
			a.see(a.kind, screen)
		}
		if news != nil {
			news()
		}
		state := a.state()
		r.enter(s, state, a.detail(state))
		if state == Starting && a.showsPrompt() && a.activity == harness.Resting {
			a.lookAt(a.warm)
		}
		if a.expectsTurn() {
			a.lookAt(a.prompted.Add(turnPatience))
		}
		if state == Working {
			a.worked, a.idleAnnounced = true, false
		}
		r.review(s)
		if state == Idle && s.Unread == 0 && !a.idleAnnounced && !a.headless {
			a.idleAnnounced = true
			r.announceIdle(s, a)
		}
		due = a.due
	})
	if news != nil && !due.IsZero() {
		a.poke() // the supervisor holds the timer
	}
	return due
}

func (a *run) setResume(pane *mux.Pane, conversation string) {
	if argv := a.kind.Resume(a.argv, conversation); !slices.Equal(argv, pane.Info().Resume) {
		pane.SetResume(argv)
	}
}
