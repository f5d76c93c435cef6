package harness

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"ragtime/term"
)

// Screen is a copy of what a pane shows.
type Screen struct {
	Lines          []string
	Cursor         term.Cursor
	CursorRow      []term.Cell
	Title          string
	BracketedPaste bool
}

// ScreenOf copies an emulator's screen.
func ScreenOf(e term.Emulator) Screen {
	_, rows := e.Size()
	s := Screen{Lines: make([]string, rows), Cursor: e.Cursor(), Title: e.Title(), BracketedPaste: e.Modes().BracketedPaste}
	for y := range rows {
		s.Lines[y] = e.Row(y).Text()
	}
	s.CursorRow = slices.Clone(e.Row(s.Cursor.Y).Cells)
	return s
}

// Same reports whether two screens have the same text and cursor.
func (s Screen) Same(other Screen) bool {
	return s.Cursor == other.Cursor && slices.Equal(s.Lines, other.Lines)
}

// Look is what a screen offers to someone who types.
type Look int

// The looks. Only Empty is safe to type into.
const (
	Unknown Look = iota
	Empty        // the prompt, with nothing in it
	Draft        // the prompt, with text in it
	Dialog
)

// Look reads a screen.
func (h *Harness) Look(s Screen) Look {
	look := h.look(s)
	// A built-in CLI may draw its prompt before it reads keys. It is ready when it asks for pastes.
	if look == Empty && h.HasHooks() && !s.BracketedPaste {
		return Unknown
	}
	return look
}

// Activity is what a CLI says of itself through the terminal.
type Activity int

// The activities.
const (
	Silent Activity = iota // it does not say
	Resting
	Busy
	Blocked
)

// Activity reads the CLI's last status report (OSC 7501) or, failing that, its screen.
func (h *Harness) Activity(report string, s Screen) Activity {
	switch report {
	case "idle", "done", "error":
		return Resting
	case "working":
		return Busy
	case "blocked":
		return Blocked
	}
	return h.activity(s)
}

func (s Screen) line(y int) string {
	if y < 0 || y >= len(s.Lines) {
		return ""
	}
	return s.Lines[y]
}

func (s Screen) text() string { return strings.TrimRight(strings.Join(s.Lines, "\n"), "\n") }

// above returns the nearest row at or above the cursor that matches, or -1.
func (s Screen) above(match func(line string) bool) int {
	y := s.Cursor.Y
	for y >= 0 && !match(s.line(y)) {
		y--
	}
	return y
}

// placeholder reports whether the cursor's row has dim text, and no other,
// after the cursor. The cell under the cursor is skipped, since a CLI that
// draws its own cursor restyles it.
func (s Screen) placeholder() bool {
	found := false
	for x := s.Cursor.X + 1; x < len(s.CursorRow); x++ {
		if cell := s.CursorRow[x]; !cell.IsSpace() {
			if cell.Style.Attrs&term.Dim == 0 {
				return false
			}
			found = true
		}
	}
	return found
}

// dialogIf is the look of a screen that has no prompt.
func (s Screen) dialogIf(pattern *regexp.Regexp) Look {
	if pattern.MatchString(s.text()) {
		return Dialog
	}
	return Unknown
}

// pattern compiles on first use, which keeps it out of every hook's start.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
