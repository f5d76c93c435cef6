package agent

import (
	"sync"
	"time"

	"ragtime/mux"
	"ragtime/mux/attention"
	"ragtime/mux/delivery"
	"ragtime/mux/harness"
	"ragtime/term/proc"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

const (
	// lookInterval is the least time between two looks that output causes.
	lookInterval = 25 * time.Millisecond
	// heldPatience is how long mail is held before the human is told. A redraw passes sooner.
	heldPatience = 2 * time.Second
)

// run is one agent's process, from its start to its exit. The registry's lock
// guards all but the first block.
type run struct {
	kind     *harness.Harness
	headless bool
	keyboard // with no pane if the agent has no prompt to reach
	wake     watch.Signal
	done     chan struct{}
	stop     func()
	looking  sync.Mutex // keeps an older screen from replacing a newer one

	// argv is its command, less the first prompt once that is known.
	argv     []string
	prompted bool
	// wrapper is what the user ran, if that was not the CLI itself.
	wrapper []string
	evidence
	mail delivery.Machine
	// continued counts the turn ends put off in a row.
	continued int
	// opening is text that waits for a hook that can take it.
	opening string
	// mark is that of the conversation's last hook that had one.
	mark *string
	// beingTyped is true while the input file types.
	beingTyped bool
	// worked is true from a turn until the human is told that it has finished.
	worked bool
	// workedOn is the task that it held in that turn, and said is how it ended the turn.
	workedOn, said string
	// readsAnswer is true while said follows the screen.
	readsAnswer bool
	asking      asking
	// idleAnnounced is true from agent-idle until the next turn.
	idleAnnounced bool
}

// keyboard is a pane as one of its processes has it.
type keyboard struct {
	*mux.Pane
	process int
}

// InFront reports whether keys go to the process, and not to the shell that started it.
func (k keyboard) InFront() bool {
	p, err := proc.Find(k.process)
	return err == nil && p.Foreground
}

func (a *run) alive() bool {
	_, err := proc.Find(a.pid)
	return err == nil
}

// follow gives a session its run, and watches that until it stops.
func (r *Registry) follow(s *session, kind *harness.Harness, argv []string, pid int) {
	r.watchRun(s, r.newRun(s, kind, argv, pid))
}

func (r *Registry) newRun(s *session, kind *harness.Harness, argv []string, pid int) *run {
	a := &run{
		kind: kind, argv: argv, headless: kind.Headless(argv),
		wake: watch.NewSignal(), done: make(chan struct{}), evidence: evidence{pid: pid, told: Starting},
	}
	a.mail = delivery.Machine{Box: &s.box, CLI: kind, Human: Human, Tools: string(s.Tools), Arrived: func(mail []delivery.Mail, via delivery.Route) {
		r.announce(s, Event{Type: EventDelivered, Mail: mail, Via: via})
	}}
	return a
}

func (r *Registry) watchRun(s *session, a *run) {
	if s.pane != nil && !a.headless {
		a.keyboard = keyboard{s.pane, a.pid}
		a.mail.Keyboard = a.keyboard
	}
	a.stop = sync.OnceFunc(func() {
		close(a.done)
		a.mail.Interrupt()
	})
	s.run = a
	ownsPane := s.pane != nil && s.PID == a.pid
	rescue.Go("an agent's supervisor", func() {
		if !ownsPane {
			defer r.watchExit(s, a)()
		}
		r.supervise(s, a)
	})
}

// supervise looks at an agent whenever something happens to it. Nothing wakes it while all is quiet.
func (r *Registry) supervise(s *session, a *run) {
	output := watch.NewSignal()
	if a.Pane != nil {
		defer a.WatchOutput(func(*mux.Pane) { output.Raise() })()
	}
	for {
		var timer <-chan time.Time
		rescue.Do("a look at an agent", func() {
			if due := r.look(s, a, nil); !due.IsZero() {
				timer = time.After(time.Until(due))
			}
		})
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
	cancel, err := proc.OnExit(a.pid, func() { r.endAgent(s, a) })
	if err == nil {
		return cancel
	}
	if a.alive() {
		r.options.Log.Warn("an agent's exit will go unnoticed", "session", s.Name, "error", err)
	} else {
		r.endAgent(s, a)
	}
	return func() {}
}

func (r *Registry) endAgent(s *session, a *run) {
	r.update(func() {
		if s.run == a && !r.closed {
			r.agentEnded(s)
		}
	})
}

// look reads the screen, applies news if there is any, and acts on what it finds.
// It returns when the next look is due even if nothing happens, or the zero time.
func (r *Registry) look(s *session, a *run, news func(now time.Time)) (due time.Time) {
	a.looking.Lock()
	defer a.looking.Unlock()
	var screen harness.Screen
	if a.Pane != nil {
		screen = screenOf(a.Pane)
	}
	r.update(func() {
		if s.run != a || r.closed {
			return
		}
		now := time.Now()
		if screen.Lines != nil {
			a.see(a.kind, screen, now)
		}
		if news != nil {
			news(now)
		}
		r.endLimit(s, a, now)
		r.showState(s, a, now)
		r.rereadAnswer(s, a)
		due = earliest(now, a.nextChange(now), r.deliver(s, a, now))
		if s.State == Idle && s.box.Waiting() == 0 && !a.idleAnnounced && !a.headless {
			r.announceIdle(s, a)
		}
		r.keep(s)
	})
	if news != nil && !due.IsZero() {
		a.wake.Raise() // the supervisor holds the timer
	}
	return due
}

// endLimit has the rules set an agent going again, when its CLI has not done so in time.
func (r *Registry) endLimit(s *session, a *run, now time.Time) {
	if a.limit == nil || now.Before(a.limitEnds()) {
		return
	}
	if a.look == harness.Dialog && a.Pane != nil && a.InFront() {
		if shown := a.kind.Limit(a.screen); shown != nil {
			_, _ = a.Write([]byte(shown.Keys)) // if the dialog stays, it needs the human
		}
	}
	a.leaveLimit()
	a.told, a.idleAnnounced = Idle, true // it is not free for other work
	r.announce(s, Event{Type: EventLimitOver})
}

func (r *Registry) showState(s *session, a *run, now time.Time) {
	state, detail := a.weigh(now)
	if state == NeedsYou && a.look == harness.Unknown && a.Pane != nil && !a.InFront() {
		state, detail = s.State, s.Detail // the screen is its shell's
	}
	r.enter(s, state, detail)
	switch state {
	case Working:
		if !a.worked { // a CLI may begin a turn with no hook
			a.said = ""
		}
		a.worked, a.workedOn, a.idleAnnounced = true, s.Task, false
	case Idle:
		if a.submitted && !a.hooked && a.kind.HasHooks() && s.NoHooks == "" {
			r.setNoHooks(s, a.kind.NoHooks("a turn has run without them; allow or trust hooks in its own settings, and start it again"))
		}
	case Limited:
		if set(r, &s.Until, a.limit.Until) {
			r.announce(s, Event{Type: EventLimited})
		}
	default:
	}
}

// deliver moves the agent's mail on, and tells the human if it stays held.
func (r *Registry) deliver(s *session, a *run, now time.Time) (due time.Time) {
	seen := delivery.Agent{
		Unready: unready[s.State], Idle: a.state(now) == Idle, Busy: a.activity == harness.Busy,
		Screen: a.screen, Look: a.look, Turns: a.turns, Hooked: a.hooked, BeingTyped: a.beingTyped,
	}
	if !a.sawPrompt {
		seen.PromptDue = s.Since.Add(turnPatience) // its first hook can come before its prompt
	}
	held, due := a.mail.Step(now, seen)
	r.hold(s, held)
	if held == "" || s.State != Idle || s.heldSince.IsZero() {
		return due
	}
	if tell := s.heldSince.Add(heldPatience); now.Before(tell) {
		return earliest(now, due, tell)
	}
	s.heldSince = time.Time{}
	r.callHuman(s, attention.HeldMail, "mail for "+s.Name+" is waiting: "+held)
	return due
}

// unready says why an agent in a state can take no mail.
var unready = map[State]string{Starting: "it is not yet ready", NeedsYou: "a dialog is open", Limited: "it has reached a usage limit"}

// announceIdle lets the rules give the agent more to do. If they do not, a turn has finished.
func (r *Registry) announceIdle(s *session, a *run) {
	if a.idleAnnounced = true; a.owed != nil {
		session, k := s.Session, *a.owed
		a.owed, a.subagents, k.TakesText = nil, nil, false
		r.outbox.add(func() { r.options.Decide(session, k) }) // too late for an answer, but not for a nudge
	}
	r.announce(s, Event{Type: EventIdle})
	r.outbox.add(func() {
		r.update(func() {
			if s.run == a && s.State == Idle && s.pane != nil && a.worked && s.box.Waiting() == 0 {
				r.callToFinished(s, a)
				r.keep(s)
			}
		})
	})
}
