// Package sessionfs shows the sessions in the tree, and the tree in the sessions: it serves the
// sources that rules build agents/ and messages/ from, and keeps the badges.
package sessionfs

import (
	"encoding/json"
	"errors"
	"sync"
	"time"

	"ragtime/cmd/app"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/term"
	"ragtime/term/rescue"
)

// Start comes before the rules, which need its sources.
func Start(a *app.App) (stop func(), err error) {
	paneOf := func(name string) *mux.Pane {
		session, _ := a.Agents.Get(name)
		return a.Mux.Pane(session.ShellID)
	}
	hasPane := func(name string) bool { return paneOf(name) != nil }
	gone := func(name string) error { return score.Errorf(score.NotFound, "the session %s is gone", name) }

	a.Score.SetScopes("sessions", a.Agents.Labels)
	a.Score.SetScopes("active_sessions", func() []string { return append(a.Agents.Labels(), agent.Human) })
	a.Score.SetSource("status", score.Source{Snapshot: func(name string) ([]byte, error) {
		session, ok := a.Agents.Get(name)
		if !ok {
			return nil, gone(name)
		}
		data, err := json.MarshalIndent(session, "", "  ")
		return append(data, '\n'), err
	}})
	a.Score.SetSource("events", score.Source{Log: func(name string) (score.Log, error) {
		if log := a.Agents.TraceLog(name); log != nil {
			return log, nil
		}
		return nil, gone(name)
	}})
	a.Score.SetSource("output", score.Source{Has: hasPane, Log: func(name string) (score.Log, error) {
		if pane := paneOf(name); pane != nil {
			return pane.Log(), nil
		}
		return nil, gone(name)
	}})
	a.Score.SetSource("screen", score.Source{Has: hasPane, Snapshot: func(name string) ([]byte, error) {
		if pane := paneOf(name); pane != nil {
			return []byte(pane.Capture(term.CaptureOptions{})), nil
		}
		return nil, gone(name)
	}})
	a.Score.SetSource("input", score.Source{Has: hasPane, Input: func(by score.Actor, name string) (score.Sink, error) {
		if pane := paneOf(name); pane != nil {
			return &inputFile{app: a, pane: pane, byHuman: by.Name == score.Human}, nil
		}
		return nil, gone(name)
	}})
	return a.Score.Watch((&badges{App: a}).follow), nil
}

const (
	inputLimit = 1 << 20
	// inputPause is when a writer that keeps the file open is taken to have finished.
	inputPause = 100 * time.Millisecond
)

// inputFile gathers what is written to agents/NAME/input. A shell writes a line
// at a time, and the lines of one echo are one prompt.
type inputFile struct {
	app     *app.App
	pane    *mux.Pane
	byHuman bool

	mu    sync.Mutex
	text  []byte
	pause *time.Timer
}

func (f *inputFile) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.text)+len(p) > inputLimit {
		f.text = nil
		return 0, score.Errorf(score.TooLarge, "input takes %d bytes at a time", inputLimit)
	}
	if len(f.text) == 0 {
		// Only a write can refuse in a way that a shell reports.
		if err := f.app.Agents.CheckTyping(f.pane.ID()); err != nil {
			return 0, typingError(err)
		}
	}
	f.text = append(f.text, p...)
	if f.pause != nil {
		f.pause.Stop()
	}
	f.pause = rescue.After(inputPause, "typing input", func() {
		if err := f.Flush(); err != nil {
			f.app.Log.Warn("input was not typed", "session", f.pane.ID(), "error", err)
		}
	})
	return len(p), nil
}

func (f *inputFile) Flush() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	text := string(f.text)
	if f.text = nil; text == "" {
		return nil
	}
	f.pause.Stop()
	f.pane.NoteKeys([]byte(text), f.byHuman)
	return typingError(f.app.Agents.Type(f.pane.ID(), text))
}

func typingError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, mux.ErrNotRunning):
		return score.Errorf(score.Rejected, "%v", err)
	}
	return score.Errorf(score.Busy, "%v", err)
}
