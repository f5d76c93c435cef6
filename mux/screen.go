package mux

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"ragtime/mux/layout"
	"ragtime/term"
	"ragtime/term/rescue"
)

// screen guards a pane's emulator. A closed pane has none: its screen is in a
// file, as the output that would draw it again.
type screen struct {
	file string

	mu        sync.Mutex
	emulator  term.Emulator
	size      layout.Size
	events    []Event     // raised by the emulator, to be sent once it is unlocked
	syncTimer *time.Timer // set while a synchronized update may be open
	progress
}

// progress is how far a screen has come in its process's output.
type progress struct {
	// offset is how much of that it shows, stored how much its checkpoint does, and looked how much it did at the last look.
	offset, stored, looked int64
	// edited is true if something other than output has changed it since the checkpoint.
	edited bool
	sketch *sketch // later than the checkpoint, or nil
}

// openScreen gives the pane an emulator, showing the saved screen if any.
func (p *Pane) openScreen(size layout.Size) error {
	err := p.newScreen(size)
	p.screen.change(p.screen.replay)
	return err
}

func (p *Pane) newScreen(size layout.Size) error {
	s, settings := &p.screen, p.mux.options.Settings()
	raise := func(event Event) {
		// A file full of BEL bytes rings once for each read, not for each byte.
		if event.Pane = p; len(s.events) == 0 || s.events[len(s.events)-1] != event {
			s.events = append(s.events, event)
		}
	}
	emulator, err := term.New(term.Options{
		Kind: settings.Emulator, Cols: size.W, Rows: size.H, Scrollback: settings.Scrollback,
		Events: term.Events{
			Reply:     p.reply,
			Bell:      func() { raise(Event{Kind: Bell}) },
			Clipboard: func(text string) { raise(Event{Kind: Clipboard, Text: text}) },
			Notify:    func(title, body string) { raise(Event{Kind: Notification, Title: title, Text: body}) },
			Status:    func(status term.Status) { raise(Event{Kind: StatusReported, Status: status}) },
		},
	})
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulator, s.size = emulator, size
	return nil
}

// show puts output on the screen, and tells those who watch.
func (p *Pane) show(output []byte) {
	p.update(func(e term.Emulator) {
		_, _ = e.Write(output)
		p.screen.offset += int64(len(output))
	})
}

// edit is update for a change that replaying the log would not make.
func (p *Pane) edit(f func(term.Emulator)) {
	p.update(func(e term.Emulator) {
		f(e)
		p.screen.edited = true
	})
	p.checkpoint(0)
}

func (p *Pane) update(f func(term.Emulator)) {
	var events []Event
	p.screen.change(func(e term.Emulator) {
		f(e)
		events, p.screen.events = p.screen.events, nil
		if deadline, open := e.SyncDeadline(); open && p.screen.syncTimer == nil {
			p.screen.syncTimer = rescue.After(time.Until(deadline), "a pane", p.expireSync)
		}
	})
	for _, event := range events {
		if p.mux.emit(event); event.Kind == Bell {
			p.raise(&p.marks.bell)
		}
	}
	notify(&p.watchers, p)
}

// expireSync ends a synchronized update that has been left open too long.
func (p *Pane) expireSync() {
	p.update(func(e term.Emulator) {
		p.screen.syncTimer = nil
		if deadline, open := e.SyncDeadline(); open && !time.Now().Before(deadline) {
			e.EndSync()
		}
	})
}

// change calls f with the emulator locked, unless the pane is closed.
func (s *screen) change(f func(term.Emulator)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.emulator != nil {
		f(s.emulator)
	}
}

func (s *screen) read(f func(term.Emulator)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	emulator := s.emulator
	if emulator == nil {
		const everything = 1 << 20
		emulator, _ = term.New(term.Options{Cols: s.size.W, Rows: s.size.H, Scrollback: everything})
		s.replay(emulator)
	}
	f(emulator)
}

func (s *screen) resize(cols, rows int) (changed bool) {
	s.change(func(e term.Emulator) {
		size := layout.Size{W: cols, H: rows}
		if changed = size != s.size; changed {
			s.size, s.edited = size, true
			e.Resize(cols, rows)
		}
	})
	return changed
}

func (s *screen) currentSize() layout.Size {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size
}

// release frees the emulator of a closed pane.
func (s *screen) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emulator = nil
}

func (s *screen) save() error {
	var text string
	s.change(func(e term.Emulator) {
		text = term.Capture(e, term.CaptureOptions{Scrollback: true, ANSI: true, Join: true})
		_, rows := e.Size()
		// The blank rows at the bottom keep the scrollback off the screen.
		text = strings.TrimSuffix(text, "\n") + strings.Repeat("\n", rows-max(usedRows(e), 1))
	})
	return os.WriteFile(s.file, []byte(strings.ReplaceAll(text, "\n", "\r\n")), 0o600)
}

func (s *screen) replay(e term.Emulator) {
	saved, _ := os.ReadFile(s.file) // after a crash there is none
	_, _ = e.Write(saved)
}

// usedRows counts the rows down to the last one with text.
func usedRows(e term.Emulator) int {
	_, rows := e.Size()
	for rows > 0 && e.Row(rows-1).Text() == "" {
		rows--
	}
	return rows
}

// plainModes undoes what a program that died may have left switched on: a soft
// reset, then mouse, focus, paste and key reports, and colours. CAN ends a half-sent sequence.
const plainModes = "\x18\x1b[!p\x1b[?5;9;1000;1002;1003;1004;1006;2004;2031l\x1b[<99u\x1b[>4m\x1b[?7h" +
	"\x1b]104\a\x1b]110\a\x1b]111\a\x1b]112\a"

// note prints a line of Ragtime's own under the text on the screen.
func (p *Pane) note(text string) {
	p.update(func(e term.Emulator) {
		e.EndSync()
		fmt.Fprint(e, plainModes, "\x1b[H")
		if used := usedRows(e); used > 0 {
			fmt.Fprintf(e, "\x1b[%dH\n", used)
		}
		fmt.Fprintf(e, "\x1b[7m%s\x1b[m\x1b[?25l", term.SafeLine(text))
	})
}

// clearScreen makes way for a new process, moving the text into the scrollback.
func (p *Pane) clearScreen() {
	p.edit(func(e term.Emulator) {
		if e.Modes().AltScreen {
			fmt.Fprint(e, "\x1b[?1049l")
		}
		_, rows := e.Size()
		fmt.Fprintf(e, "%s\x1b[%dH%s\x1b[H\x1b[?25h", plainModes, rows, strings.Repeat("\n", usedRows(e)))
	})
	_ = os.Remove(p.screen.file) // it must not come back, stale, after a crash
}
