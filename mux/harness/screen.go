package harness

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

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

// ShowsCommand reports whether the cursor's line is for the CLI itself, as /status and !ls are.
func (s Screen) ShowsCommand() bool { return Pattern(`^[^\pL\pN]*[/!]`).matches(s.line(s.Cursor.Y)) }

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
	// A CLI may draw its prompt before it reads keys. It is ready when it asks for pastes.
	if look == Empty && h.Prompt != "" && !s.BracketedPaste {
		return Unknown
	}
	return look
}

// nearby is how many rows above and below the cursor the pattern of an empty prompt sees.
const nearby = 4

func (h *Harness) look(s Screen) Look {
	mayBePrompt, exact := s.Cursor.Visible || !h.CursorShows, h.EmptyPrompt.hasCursor()
	// A pattern that says where the cursor is cannot be fooled by talk of a dialog, and so comes first.
	switch line := s.line(s.Cursor.Y); {
	case exact && mayBePrompt && h.EmptyPrompt.matches(s.withCursor(nearby)):
		return Empty
	case exact && mayBePrompt && h.Prompt.matches(s.withCursor(len(s.Lines))):
		return Draft
	case anyMatches(h.Dialogs, s.text()):
		return Dialog
	case !mayBePrompt:
		return Unknown
	case !exact && (h.EmptyPrompt.matches(line) || h.EmptyPrompt.matches(line+" ")): // a line has lost its last blanks
		return Empty
	case h.Prompt == "" || h.Prompt.matches(s.withCursor(len(s.Lines))):
		return Draft
	}
	return Unknown
}

// Titles match what a CLI calls its window.
type Titles struct {
	Resting Pattern `yaml:"resting"`
	Busy    Pattern `yaml:"busy"`
	Blocked Pattern `yaml:"blocked"`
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

// Activity reads the CLI's last status report (OSC 7501) or, failing that, its title or its screen.
func (h *Harness) Activity(report string, s Screen) Activity {
	switch report {
	case "idle", "done", "error":
		return Resting
	case "working":
		return Busy
	case "blocked":
		return Blocked
	}
	switch {
	case h.Titles.Blocked.matches(s.Title):
		return Blocked
	case h.Titles.Busy.matches(s.Title):
		return Busy
	case h.Titles.Resting.matches(s.Title):
		return Resting
	case len(h.Busy) == 0 && h.HasHooks():
		return Silent
	case anyMatches(h.Busy, s.text()):
		return Busy
	}
	switch look := h.look(s); {
	case look == Empty, look == Draft && h.Prompt != "":
		return Resting
	case look == Draft && !h.HasHooks(): // for all that is known, this is the answer being written
		return Busy
	}
	return Silent
}

func (s Screen) line(y int) string {
	if y < 0 || y >= len(s.Lines) {
		return ""
	}
	return s.Lines[y]
}

func (s Screen) text() string { return strings.TrimRight(strings.Join(s.Lines, "\n"), "\n") }

// withCursor returns so many rows on each side of the cursor, with a mark where it stands.
func (s Screen) withCursor(rows int) string {
	y, line := s.Cursor.Y, s.line(s.Cursor.Y)
	before, mark := ansi.Truncate(line, s.Cursor.X, ""), cursorMark
	if s.showsHint() {
		mark += hintMark
	}
	blanks := strings.Repeat(" ", max(0, s.Cursor.X-ansi.StringWidth(before)))
	var text strings.Builder
	for row := max(0, y-rows); row <= min(y+rows, len(s.Lines)-1); row++ {
		if row == y {
			text.WriteString(before + blanks + mark + strings.TrimPrefix(line, before) + "\n")
		} else {
			text.WriteString(s.Lines[row] + "\n")
		}
	}
	return text.String()
}

// showsHint reports whether there is text after the cursor's cell, and all of
// it is set apart from what the user types: it is dim, or of another colour.
func (s Screen) showsHint() bool {
	found := false
	for x := s.Cursor.X + 1; x < len(s.CursorRow); x++ {
		if cell := s.CursorRow[x]; !cell.IsSpace() {
			if cell.Style.Attrs&term.Dim == 0 && cell.Style.Fg == s.CursorRow[s.Cursor.X].Style.Fg {
				return false
			}
			found = true
		}
	}
	return found
}
