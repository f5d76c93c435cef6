package agent

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ragtime/mux"
	"ragtime/mux/delivery"
	"ragtime/mux/harness"
	"ragtime/term"
	"ragtime/term/watch"
)

// ErrBusy is wrapped by the error for typing at an agent that shows a dialog or holds a draft.
var ErrBusy = errors.New("cannot be typed into now")

// submitDelay separates a paste from its Enter, where the screen cannot be read to tell.
const submitDelay = 300 * time.Millisecond

// CheckTyping says why text must not be typed into a session now.
func (r *Registry) CheckTyping(shellID string) error {
	s, _, a, err := r.typable(shellID)
	if err != nil {
		return err
	}
	s.typing.Lock()
	defer s.typing.Unlock()
	return r.checkScreen(s, a, harness.Empty)
}

func (r *Registry) typable(shellID string) (*session, *mux.Pane, *run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.byID[shellID]
	if s == nil || s.pane == nil || !s.Live() {
		return nil, nil, nil, fmt.Errorf("the session %w", mux.ErrNotRunning)
	}
	return s, s.pane, s.run, nil
}

// checkScreen refuses a dialog and, if an empty prompt is wanted, a draft.
func (r *Registry) checkScreen(s *session, a *run, want harness.Look) (err error) {
	if a == nil {
		return nil
	}
	r.look(s, a, func(now time.Time) {
		if a.look == harness.Dialog || a.state(now) == NeedsYou {
			err = fmt.Errorf("%s %w: it shows a dialog; answer that, or write to its inbox", s.Name, ErrBusy)
		} else if want == harness.Empty && (a.look == harness.Draft || a.mail.Pasting()) {
			err = fmt.Errorf("%s %w: there is a draft in its prompt; write to its inbox instead", s.Name, ErrBusy)
		}
	})
	return err
}

// Type sends text to a session as a person would: a last newline submits it.
// Text without one is sent as it is.
func (r *Registry) Type(shellID, text string) error {
	s, pane, a, err := r.typable(shellID)
	if err != nil {
		return err
	}
	s.typing.Lock()
	defer s.typing.Unlock()
	defer pane.HoldInput()()
	if a != nil {
		r.update(func() { a.beingTyped = true })
		defer r.update(func() { a.beingTyped = false })
	}
	var before harness.Screen
	// An agent that is starting drops what is typed, and one that is half drawn may hide a draft.
	patience := submitDelay
	r.update(func() {
		// Its first hook can make it idle before it has drawn a prompt.
		if s.State == Starting || a != nil && !a.sawPrompt && time.Since(s.Since) < turnPatience {
			patience = turnPatience
		}
	})
	awaitScreen(pane, patience, func(now harness.Screen) bool {
		before = now
		return a == nil || a.kind.Look(now) != harness.Unknown
	})
	if err := r.checkScreen(s, a, harness.Empty); err != nil {
		return err
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	line, submits := strings.CutSuffix(text, "\n")
	if !before.BracketedPaste || !submits || line == "" || term.SafeText(line) != line { // keys such as Esc mean nothing in a paste
		_, err := pane.Write([]byte(strings.ReplaceAll(text, "\n", "\r")))
		return err
	}
	if _, err := pane.Write([]byte(delivery.Bracketed(line))); err != nil {
		return err
	}
	if a != nil && a.kind.Look(before) == harness.Empty {
		return r.submit(s, a, pane)
	}
	if info := pane.Info(); !info.Shell || pane.Foreground().PID != info.PID { // a shell needs no pause
		awaitScreen(pane, time.Second, func(now harness.Screen) bool { return !now.Same(before) })
		time.Sleep(submitDelay)
	}
	return r.pressEnter(s, a, pane)
}

// submit presses Enter once an agent's prompt shows a paste, and again if the paste stays there.
func (r *Registry) submit(s *session, a *run, pane *mux.Pane) error {
	shows := func(looks ...harness.Look) func(harness.Screen) bool {
		return func(now harness.Screen) bool { return slices.Contains(looks, a.kind.Look(now)) }
	}
	awaitScreen(pane, delivery.ReceiptPatience, shows(harness.Draft, harness.Dialog))
	time.Sleep(delivery.EnterDelay(a.kind))
	for range delivery.MaxEnters {
		pasted := screenOf(pane)
		if err := r.pressEnter(s, a, pane); err != nil {
			return err
		}
		taken := func(now harness.Screen) bool {
			return shows(harness.Empty, harness.Dialog)(now) || !a.kind.HasHooks() && !now.Same(pasted)
		}
		if awaitScreen(pane, delivery.EnterRetry, taken) || !shows(harness.Draft)(screenOf(pane)) || !a.InFront() {
			return nil
		}
	}
	return fmt.Errorf("%s %w: the text is in its prompt, but it takes no Enter", s.Name, ErrBusy)
}

func (r *Registry) pressEnter(s *session, a *run, pane *mux.Pane) error {
	if err := r.checkScreen(s, a, harness.Draft); err != nil {
		return err
	}
	_, err := pane.Write([]byte("\r"))
	return err
}

func screenOf(pane *mux.Pane) (screen harness.Screen) {
	pane.Read(func(e term.Emulator) { screen = harness.ScreenOf(e) })
	return screen
}

// awaitScreen reports whether a pane came to show what is wanted in time.
func awaitScreen(pane *mux.Pane, patience time.Duration, wanted func(harness.Screen) bool) bool {
	output, giveUp := watch.NewSignal(), time.After(patience)
	defer pane.WatchOutput(func(*mux.Pane) { output.Raise() })()
	for !wanted(screenOf(pane)) {
		select {
		case <-output:
		case <-giveUp:
			return false
		}
	}
	return true
}
