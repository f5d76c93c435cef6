package agent

import (
	"strings"
	"time"

	"ragtime/mux/harness"
)

const (
	// typingPause is how long the user must have left the keys alone, so that the screen shows all they typed.
	typingPause = time.Second
	// enterDelay separates a paste from its Enter, and the Enter from the user's
	// next key. A CLI takes keys that come together for part of the paste.
	enterDelay = 150 * time.Millisecond
	// enterRetry is when an Enter that had no effect is pressed again.
	enterRetry = 2 * time.Second
	maxEnters  = 3
	// maxHold is the longest that the user's keys are kept back.
	maxHold = 3 * time.Second
	// batchLimit bounds the messages that are pasted together. A longer one goes alone.
	batchLimit = 64 << 10
	// lineLimit is what a terminal's line editor takes.
	lineLimit = 4000
)

// paste is a flight that is being typed.
type paste struct {
	releaseKeys func()
	typedBefore time.Time // the user's last key before it
	shown       time.Time // when the prompt first showed it
	enters      int
	entered     time.Time
	before      harness.Screen // at the paste, and then at the last Enter
	answered    bool           // the screen has changed since the paste
}

// whyNotType says why the agent's prompt is not the place that keys would go to.
func whyNotType(s *session, a *run) string {
	if s.pane == nil || a.headless {
		return "it has no prompt that Ragtime can reach, and gets mail when its next turn ends"
	}
	if !a.inFront() {
		return "the agent is suspended or in the background"
	}
	if !a.showsPrompt() {
		return "its prompt is not on screen"
	}
	return ""
}

// tryPaste types mail into an empty prompt. It returns "" if it has, or soon will.
func (r *Registry) tryPaste(s *session, a *run, pending []Mail) (held string) {
	if held := whyNotType(s, a); held != "" {
		return held
	}
	if a.look != harness.Empty {
		return "there is a draft in its prompt"
	}
	text, mail := compose(pending, max(batchLimit, 2*len(pending[0].Text)+lineLimit))
	keys := bracketed(a.kind.Literal(text))
	if !a.screen.BracketedPaste {
		if text, mail = compose(pending, lineLimit); mail == nil {
			return "it is too long for a prompt that takes no pastes"
		}
		keys = strings.NewReplacer("\n", " ", "\t", " ").Replace(text)
	}
	release := s.pane.HoldInput()
	typed := s.pane.LastTyped()
	if time.Since(typed) < typingPause || a.inputInUse {
		release()
		a.lookAt(time.Now().Add(max(typingPause-time.Since(typed), enterDelay)))
		return ""
	}
	if _, err := s.pane.Write([]byte(keys)); err != nil {
		release()
		return err.Error()
	}
	a.depart(mail, ByPaste).paste = &paste{releaseKeys: release, typedBefore: typed, before: a.screen}
	a.lookAt(time.Now().Add(maxHold))
	return ""
}

func bracketed(text string) string {
	return "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
}

// trackPaste presses Enter once the prompt shows the paste, and only while it
// does. It reports whether the paste still waits for that.
func (r *Registry) trackPaste(s *session, a *run, f *flight) (held string, waiting bool) {
	p, now := f.paste, time.Now()
	moved := !a.screen.Same(p.before)
	p.answered = p.answered || moved
	holdEnds := f.left.Add(maxHold)
	if p.enters > 0 {
		holdEnds = p.entered.Add(enterDelay)
	}
	holding := now.Before(holdEnds) && s.State != NeedsYou
	if holding {
		a.lookAt(holdEnds)
	} else {
		p.releaseKeys()
	}
	if p.enters > 0 && !a.hooked && moved && (a.look != harness.Draft || a.activity == harness.Busy) {
		return "", r.unhookedReceipt(s, a, f)
	}
	if a.look != harness.Draft || s.State != Idle && a.kind.HasHooks() {
		return "", false
	}
	if p.shown.IsZero() {
		p.shown = now
	}
	next := p.shown.Add(enterDelay)
	if p.enters > 0 {
		next = p.entered.Add(enterRetry)
	}
	if now.Before(next) {
		a.lookAt(next)
		return "", true
	}
	untouched := holding || s.pane.LastTyped().Equal(p.typedBefore)
	if !untouched || p.enters == maxEnters || whyNotType(s, a) != "" {
		return "it is in the prompt, waiting for Enter", true
	}
	if _, err := s.pane.Write([]byte("\r")); err != nil {
		return err.Error(), true
	}
	p.enters, p.entered, p.before, f.turns = p.enters+1, now, a.screen, a.turns
	a.lookAt(now.Add(enterDelay))
	return "", true
}

// unhookedReceipt takes the screen's word, when there is no hook to give a better one.
func (r *Registry) unhookedReceipt(s *session, a *run, f *flight) (waiting bool) {
	wait := enterDelay
	if a.kind.HasHooks() {
		wait = hookPatience
	}
	if due := f.paste.entered.Add(wait); time.Now().Before(due) {
		a.lookAt(due)
	} else {
		r.receipt(s, a, f)
	}
	return true
}
