package agent

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"ragtime/mux"
	"ragtime/mux/harness"
	"ragtime/term"
)

// ErrBusy is wrapped by the error for typing at an agent that shows a dialog or holds a draft.
var ErrBusy = errors.New("cannot be typed into now")

// submitDelay separates a paste from its Enter, where the screen cannot be read to tell.
const submitDelay = 300 * time.Millisecond

// CheckTyping says why text must not be typed into a session now.
func (r *Registry) CheckTyping(name string) error {
	s, pane, a, err := r.typable(name)
	if err != nil {
		return err
	}
	s.typing.Lock()
	defer s.typing.Unlock()
	return r.checkScreen(s, a, pane, harness.Empty)
}

func (r *Registry) typable(name string) (*session, *mux.Pane, *run, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.lookup(name)
	if s == nil || s.pane == nil || !s.Live() {
		return nil, nil, nil, fmt.Errorf("%s %w", name, mux.ErrNotRunning)
	}
	return s, s.pane, s.run, nil
}

// checkScreen refuses a dialog and, if an empty prompt is wanted, a draft.
func (r *Registry) checkScreen(s *session, a *run, pane *mux.Pane, want harness.Look) (err error) {
	if a == nil {
		return nil
	}
	r.look(s, a, pane, func() {
		pasting := a.flight != nil && a.flight.paste != nil && a.flight.paste.enters == 0
		if a.state() == NeedsYou {
			err = fmt.Errorf("%s %w: it shows a dialog; answer that, or write to its inbox", s.Name, ErrBusy)
		} else if want == harness.Empty && (a.look == harness.Draft || pasting) {
			err = fmt.Errorf("%s %w: there is a draft in its prompt; write to its inbox instead", s.Name, ErrBusy)
		}
	})
	return err
}

// Type sends text to a session as a person would: a last newline submits it.
// Text without one is sent as it is.
func (r *Registry) Type(name, text string) error {
	s, pane, a, err := r.typable(name)
	if err != nil {
		return err
	}
	s.typing.Lock()
	defer s.typing.Unlock()
	defer pane.HoldInput()()
	if a != nil {
		r.update(func() { a.inputInUse = true })
		defer r.update(func() { a.inputInUse = false })
	}
	if err := r.checkScreen(s, a, pane, harness.Empty); err != nil {
		return err
	}
	var pastes bool
	pane.Read(func(e term.Emulator) { pastes = e.Modes().BracketedPaste })
	text = strings.ReplaceAll(text, "\r\n", "\n")
	line, submits := strings.CutSuffix(text, "\n")
	if !pastes || !submits || line == "" || term.SafeText(line) != line { // keys such as Esc mean nothing in a paste
		_, err := pane.Write([]byte(strings.ReplaceAll(text, "\n", "\r")))
		return err
	}
	if _, err := pane.Write([]byte(bracketed(line))); err != nil {
		return err
	}
	if info := pane.Info(); !info.Shell || pane.Foreground().PID != info.PID { // a shell needs no pause
		time.Sleep(submitDelay)
	}
	if err := r.checkScreen(s, a, pane, harness.Draft); err != nil {
		return err
	}
	_, err = pane.Write([]byte("\r"))
	// The next line must not find this one still in the prompt.
	for end := time.Now().Add(enterRetry); time.Now().Before(end) && r.checkScreen(s, a, pane, harness.Empty) != nil; {
		time.Sleep(lookInterval)
	}
	return err
}
