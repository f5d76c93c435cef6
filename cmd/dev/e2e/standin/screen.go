package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
)

// screen is the prompt and the dialog, with the traps of the real ones: a paste
// joins a draft, and in a dialog it is dropped while Enter approves.
type screen struct {
	prompts chan<- string
	reports bool

	mu        sync.Mutex
	draft     string
	footer    string        // until the next turn
	dialog    chan struct{} // closed by Enter or 1; nil when there is none
	asked     string
	lags      bool
	interrupt context.CancelFunc
}

func openScreen(prompts chan<- string, reports bool) *screen {
	s := &screen{prompts: prompts, reports: reports, interrupt: func() {}}
	fmt.Print("\x1b[?1049h\x1b[?2004h")
	go s.readKeys()
	return s
}

func (s *screen) close() { fmt.Print("\x1b[?2004l\x1b[?1049l") }

// change draws the screen after f, and reports a state if one is given.
func (s *screen) change(state string, f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
	out := "\x1b[H\x1b[2Jscripted stand-in\r\n────────\r\n"
	if s.dialog != nil || s.lags && s.asked != "" {
		state = "blocked"
		out += " " + s.asked + "\r\n Do you want to proceed?\r\n ❯ 1. Yes\r\n Esc to cancel"
	} else {
		shown := s.draft
		if strings.Contains(shown, "\n") || len(shown) > 60 {
			shown = fmt.Sprintf("[Pasted %d bytes]", len(shown))
		}
		out += "❯\u00a0" + shown + "\x1b7\r\n────────\r\n" + s.footer + "\x1b8"
	}
	if state != "" && s.reports {
		out += "\x1b]7501;state=" + state + ":app=stand-in\x1b\\"
	}
	fmt.Print(out)
}

// work starts a turn, which Esc cancels.
func (s *screen) work() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	s.change("working", func() { s.interrupt, s.footer = cancel, "" })
	return ctx
}

func (s *screen) rest(state string) {
	s.change(state, func() { s.interrupt(); s.lags, s.asked = false, "" })
}

func (s *screen) confirm(ctx context.Context, command string) bool {
	approved := make(chan struct{})
	s.change("blocked", func() { s.dialog, s.asked = approved, command })
	select {
	case <-approved:
	case <-ctx.Done():
	}
	s.change("working", func() { s.dialog = nil })
	return ctx.Err() == nil
}

func (s *screen) readKeys() {
	in, pasting := bufio.NewReader(os.Stdin), false
	var pasted strings.Builder
	for {
		key, _, err := in.ReadRune()
		if err != nil {
			os.Exit(1)
		}
		if key == '\x1b' && (pasting || in.Buffered() > 0) {
			_, _ = in.ReadString('~')
			if pasting = !pasting; !pasting {
				s.change("", func() { s.insert(strings.ReplaceAll(pasted.String(), "\r", "\n")) })
			}
			pasted.Reset()
		} else if pasting {
			pasted.WriteRune(key)
		} else {
			s.change("", func() { s.press(key) })
		}
	}
}

func (s *screen) insert(text string) {
	if s.dialog == nil {
		s.draft += text
	}
}

func (s *screen) press(key rune) {
	const escape, clearLine = '\x1b', '\x15'
	switch {
	case key == escape:
		s.interrupt()
	case key == clearLine:
		s.draft = ""
	case s.dialog != nil && (key == '\r' || key == '1'):
		close(s.dialog)
		s.dialog = nil
	case key != '\r':
		s.insert(string(key))
	case s.draft != "":
		s.prompts <- s.draft
		s.draft = ""
	}
}
