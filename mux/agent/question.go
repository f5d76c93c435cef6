package agent

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"ragtime/mux/harness"
	"ragtime/term"
)

// The errors of Question and Answer wrap these.
var (
	ErrNoQuestion = errors.New("shows no permission dialog")
	ErrChanged    = errors.New("the dialog has changed or gone, so nothing was answered")
)

const (
	// dialogWarmUp is how long a new dialog is left alone. CLIs drop the keys that come sooner, as meant for the prompt.
	dialogWarmUp = time.Second
	// closePatience is how long a dialog is given to close. Keys are never sent twice: the next dialog might get them.
	closePatience = 10 * time.Second
)

// Question is a permission dialog that an agent shows.
type Question struct {
	// Text is what it asks, in several lines.
	Text string `json:"text"`
	// Token stands for this very dialog. Another that asks the same has another.
	Token string `json:"token"`
}

// asking is what tells one of an agent's dialogs from the next.
type asking struct {
	// round rises with each sign that a dialog is over, since the next may look the same.
	round      int
	roundSince time.Time
	// request is the tool that the last hook was about, with all of its command or file.
	tool, subject string
}

func (q *asking) nextRound(now time.Time) { q.round, q.roundSince = q.round+1, now }

func (q *asking) hear(k harness.Hook, now time.Time) {
	own := k.Subagent == ""
	if k.Event == harness.PermissionRequest || own && k.Event == harness.PostToolUse {
		q.nextRound(now)
	}
	if k.Event == harness.PermissionRequest || own && k.Event == harness.PreToolUse {
		q.tool, q.subject = k.Tool, k.Subject()
	} else if own && k.Event == harness.PostToolUse && k.Subject() == q.subject {
		q.tool, q.subject = "", ""
	}
}

// Question returns the permission dialog that a session showed at the last look.
func (r *Registry) Question(nameOrID string) (Question, error) {
	found, err := r.Find(nameOrID)
	if err != nil {
		return Question{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.byID[found.ShellID]; s != nil {
		return s.question()
	}
	return Question{}, fmt.Errorf("%s %w", found.Name, ErrNoQuestion)
}

// AsksPermission reports whether a session's hooks or its screen say that it waits for leave to use a tool.
func (r *Registry) AsksPermission(shellID string) (asks bool) {
	if s, _, a, err := r.typable(shellID); err == nil && a != nil {
		r.look(s, a, func(now time.Time) {
			asks = a.kind.Asked(a.screen) != "" || a.told == NeedsYou && a.state(now) == NeedsYou
		})
	}
	return asks
}

func (s *session) question() (Question, error) {
	a := s.run
	switch {
	case a == nil || s.State != NeedsYou:
		return Question{}, fmt.Errorf("%s %w: its state is %s", s.Name, ErrNoQuestion, s.State)
	case a.Pane == nil:
		return Question{}, fmt.Errorf("%s %w in a pane: answer it in its own terminal", s.Name, ErrNoQuestion)
	}
	text := a.kind.Asked(a.screen)
	if text == "" {
		return Question{}, fmt.Errorf("%s %w that a yes or a no would answer: see it with `rt sh attach %s`", s.Name, ErrNoQuestion, s.Name)
	}
	shown := harness.Unwrapped(text)
	token := sha256.Sum256(fmt.Append(nil, s.ShellID, s.Since.UnixNano(), a.asking.round, shown))
	if !strings.Contains(shown, harness.Unwrapped(a.asking.subject)) { // a dialog cuts short what its pane has no room for
		text += "\n\nIts latest request, in full:\n" + a.asking.tool + " " + a.asking.subject
	}
	return Question{Text: term.SafeText(text), Token: fmt.Sprintf("%x", token[:4])}, nil
}

// Answer presses the keys that allow, this once, or refuse what the dialog with this token asks.
// It returns when the dialog has closed.
func (r *Registry) Answer(shellID, token string, allow bool) error {
	s, pane, a, err := r.typable(shellID)
	if err != nil || a == nil {
		return ErrChanged
	}
	s.typing.Lock()
	defer s.typing.Unlock()
	defer pane.HoldInput()()
	var opened time.Time
	r.update(func() { opened = latest(s.Since, a.asking.roundSince) })
	time.Sleep(time.Until(opened.Add(dialogWarmUp)))

	keys := a.kind.Permission.Refuse
	if allow {
		keys = a.kind.Permission.Allow
	}
	var round int
	var answered string
	err = ErrChanged
	r.look(s, a, func(now time.Time) {
		switch q, gone := s.question(); {
		case gone != nil || q.Token != token || !a.InFront():
		case keys == "\r" && pane.LastTyped().After(opened): // Enter takes whichever choice is marked
			err = fmt.Errorf("keys have been pressed in this dialog, so finish it there: `rt sh attach %s`", s.Name)
		default:
			a.asking.nextRound(now)
			round, answered = a.asking.round, harness.Unwrapped(a.kind.Asked(a.screen))
			_, err = pane.Write([]byte(keys))
		}
	})
	if err != nil {
		return err
	}
	// Hooks can run ahead of the screen, on which this dialog would then pass for the next. Their word is
	// taken only when it stays there, since the next may look the same and come with no frame between.
	closed := awaitScreen(pane, closePatience, func(now harness.Screen) bool { return harness.Unwrapped(a.kind.Asked(now)) != answered })
	r.look(s, a, func(time.Time) { closed = closed || a.asking.round != round })
	if !closed {
		return fmt.Errorf("%s got the keys, but still shows the dialog: see it with `rt sh attach %s`", s.Name, s.Name)
	}
	return nil
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
