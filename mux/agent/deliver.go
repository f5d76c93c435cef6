package agent

import (
	"slices"
	"strings"
	"time"

	"ragtime/mux/attention"
	"ragtime/mux/harness"
)

const (
	// receiptPatience is how long an idle agent may sit on mail that it was handed.
	receiptPatience = 10 * time.Second
	// hookPatience is how long a CLI whose hooks have not yet spoken is given to do so.
	hookPatience = 2 * time.Second
	// heldPatience is how long mail is held before the human is told. A redraw passes sooner.
	heldPatience = 2 * time.Second
	// maxAttempts is how often mail is handed to an agent that takes none of it.
	maxAttempts = 3
)

// courier is the state of delivery to one agent. Mail travels in one flight at
// a time, and that is what makes it arrive once and in order.
type courier struct {
	flight *flight
	waker  *waker
	// attempts counts the flights lost since the last turn.
	attempts int
	// continued counts the turn ends put off in a row.
	continued int
	// pointedAt is the last message that the agent was asked to read from its file.
	pointedAt int64
	// inputInUse is true while the input file types.
	inputInUse bool
}

// flight is mail that has left and has no receipt yet.
type flight struct {
	mail  []Mail
	route Route
	left  time.Time
	turns int // the agent's count when it left
	// settling is true while the receipt is being stored.
	settling bool
	paste    *paste
}

func (a *run) depart(mail []Mail, route Route) *flight {
	a.flight = &flight{mail: mail, route: route, left: time.Now(), turns: a.turns}
	return a.flight
}

// land ends the flight. Mail with no receipt is pending again.
func (c *courier) land() {
	if c.flight != nil && c.flight.paste != nil {
		c.flight.paste.releaseKeys()
	}
	c.flight = nil
}

// review brings a session's mail up to date: it follows what is in flight,
// sends what can go, and says why the rest cannot.
func (r *Registry) review(s *session) {
	pending := r.host.Pending(s.Name)
	set(r, &s.Unread, len(pending))
	held, a := "", s.run
	if a != nil && a.flight != nil {
		held = r.track(s, a)
	}
	switch {
	case len(pending) == 0:
		held = ""
	case !s.Live():
		held = "it has exited"
	case a == nil:
		held = "no agent runs in this pane"
	case s.State == Starting:
		held = "it is not yet ready"
	case s.State == NeedsYou:
		held = "a dialog is open"
	case s.State == Idle && a.flight == nil:
		held = r.send(s, a, pending)
	}
	if set(r, &s.Held, held) {
		s.heldSince = time.Now()
		r.needFor(s, attention.HeldMail, "")
	}
	if held == "" || s.State != Idle || s.heldSince.IsZero() {
		return
	}
	if due := s.heldSince.Add(heldPatience); time.Now().Before(due) {
		a.lookAt(due)
	} else {
		s.heldSince = time.Time{}
		r.needFor(s, attention.HeldMail, "mail for "+s.Name+" is waiting: "+held)
	}
}

// send starts mail on its way to an idle agent, or says why it cannot.
func (r *Registry) send(s *session, a *run, pending []Mail) (held string) {
	if a.attempts >= maxAttempts {
		return "the agent did not take it; submit any prompt to try again"
	}
	text, mail := compose(pending, a.kind.TextLimit)
	canWake := a.waker != nil && mail != nil
	// A CLI tells its model that a wake is not from the user, so the human's words are typed if they can be.
	if !canWake || pending[0].From == Human {
		if held = r.tryPaste(s, a, pending); held == "" || !canWake {
			return held
		}
		if drawn := s.Since.Add(turnPatience); s.pane != nil && !a.sawPrompt && time.Now().Before(drawn) {
			a.lookAt(drawn) // its first hook can come before its prompt
			return ""
		}
	}
	a.waker.hand(text, a.depart(mail, ByWaking))
	a.waker = nil
	a.lookAt(time.Now().Add(receiptPatience))
	return ""
}

// track looks for a receipt other than the prompt hook's, and gives up on a flight that is lost.
func (r *Registry) track(s *session, a *run) (held string) {
	f := a.flight
	if f.settling || f.route == AtTurnEnd || f.route == AtToolCall {
		return ""
	}
	if f.paste != nil {
		if held, waiting := r.trackPaste(s, a, f); waiting {
			return held
		}
	}
	if s.State != Idle {
		return ""
	}
	if s.pane != nil && !a.showsPrompt() {
		return "its prompt is not on screen"
	}
	// A CLI may fold mail that came during a turn into that turn, and fire no hook for it.
	if a.turns > f.turns && (f.paste == nil || f.paste.enters > 0) {
		r.receipt(s, a, f)
		return ""
	}
	if deadline := f.left.Add(receiptPatience); time.Now().Before(deadline) {
		a.lookAt(deadline)
		return ""
	}
	// An agent that is only slow would get a second copy.
	if f.paste == nil || !f.paste.answered {
		return "it has not yet taken the message"
	}
	a.attempts++
	a.land()
	return ""
}

// promptSubmitted takes a prompt as the receipt for the mail that is in it.
func (r *Registry) promptSubmitted(s *session, a *run, prompt string, refused bool) {
	f := a.flight
	a.continued = 0
	if !refused {
		a.attempts = 0
	}
	if f == nil || f.settling {
		return
	}
	missing := slices.IndexFunc(f.mail, func(m Mail) bool { return !strings.Contains(prompt, m.header()) })
	switch {
	case missing != 0 && refused:
		a.attempts = maxAttempts
		a.land()
	case missing != 0:
		if missing > 0 {
			f.mail = f.mail[:missing]
		}
		r.receipt(s, a, f)
	case f.paste != nil && (f.paste.enters == 0 || s.pane.LastTyped().After(f.paste.entered)):
		a.land() // the user wrote something else in its place
	}
}

// receipt stores that a flight has arrived. The flight lasts until it is stored, so that it is not sent again.
func (r *Registry) receipt(s *session, a *run, f *flight) {
	f.settling = true
	if f.paste != nil {
		f.paste.releaseKeys()
	}
	to := s.Session
	r.herald.later(func() { r.settle(to, a, f) })
}

func (r *Registry) settle(to Session, a *run, f *flight) {
	r.host.Delivered(to, f.mail, f.route)
	r.abandon(a, f)
}

func (r *Registry) abandon(a *run, f *flight) {
	r.update(func() {
		if a.flight == f {
			a.land()
		}
	})
	a.poke()
}

// boardHook adds the mail that a hook's answer can carry. It returns the flight, or nil.
func (r *Registry) boardHook(s *session, a *run, k harness.Hook, reply *harness.Reply) *flight {
	pending, route := r.host.Pending(s.Name), AtTurnEnd
	if k.Event != harness.Stop {
		pending, route = throughUrgent(pending), AtToolCall
	}
	carries := k.Event == harness.Stop || k.Event == harness.PreToolUse || k.Event == harness.PostToolUse
	carries = carries && k.TakesText && !k.MayLoseText
	if !carries || reply.Decision == harness.Deny || reply.Decision == harness.Ask || len(pending) == 0 || a.flight != nil {
		return nil
	}
	text, mail := compose(pending, a.kind.TextLimit-len(reply.Text)-2)
	if first := pending[0]; mail == nil && (s.pane == nil || route == AtToolCall) && first.Path != "" && a.pointedAt != first.ID {
		a.pointedAt = first.ID
		text = "A message from " + first.From + " is too long to show here. Read " + first.Path + ", then move that file to ../read/."
	}
	reply.Text = strings.TrimSpace(reply.Text + "\n\n" + text)
	if mail == nil {
		return nil
	}
	return a.depart(mail, route)
}
