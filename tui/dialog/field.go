package dialog

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ragtime/tui/theme"
)

// maxField bounds a field, in characters, so that a stray paste cannot slow every later key.
const maxField = 64 << 10

// Field is one line of text with readline's editing keys.
type Field struct{ input textinput.Model }

// NewField returns a field with the cursor after its text.
func NewField(text string) *Field {
	f := &Field{input: textinput.New()}
	f.input.CharLimit = maxField
	f.input.SetVirtualCursor(false)
	f.input.KeyMap.Paste.SetEnabled(false) // it would read the clipboard of the server's machine
	f.input.Focus()
	f.Set(text)
	return f
}

// Text is what the field holds.
func (f *Field) Text() string { return f.input.Value() }

// Set replaces the text.
func (f *Field) Set(text string) {
	f.input.SetValue(text)
	f.input.CursorEnd()
}

// Edit takes a key or a paste.
func (f *Field) Edit(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

// Visible is the part of the text that fits in width cells with the cursor in sight, and the cursor's cell.
func (f *Field) Visible(width int) (text string, cursor int) {
	runes := []rune(f.Text())
	before := theme.Clean(string(runes[:f.input.Position()]))
	if extra := ansi.StringWidth(before) - max(width-1, 0); extra > 0 {
		before = ansi.TruncateLeft(before, extra+2, "…")
	}
	return theme.Truncate(before+string(runes[f.input.Position():]), width), ansi.StringWidth(before)
}
