package dialog

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// NewLine is the hint for the one key that breaks a line in every terminal.
var NewLine = view.Hint{Key: "ctrl-j", Does: "new line"}

// Area is a Field for prose: it wraps, and keeps its line breaks.
type Area struct {
	input  textarea.Model
	scroll view.Scroll
}

// NewArea returns an area with the cursor after its text.
func NewArea(text string) *Area {
	a := &Area{input: textarea.New()}
	a.input.Prompt, a.input.ShowLineNumbers, a.input.CharLimit = "", false, maxField
	a.input.DynamicHeight, a.input.MaxHeight = true, 0 // Visible does the scrolling
	a.input.SetStyles(textarea.Styles{})
	a.input.SetVirtualCursor(false)
	a.input.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	a.input.KeyMap.Paste.SetEnabled(false) // these would use the clipboard of the server's machine
	a.input.KeyMap.CopySelection.SetEnabled(false)
	a.input.Focus()
	a.Edit(tea.PasteMsg{Content: text})
	return a
}

// Text is what the area holds.
func (a *Area) Text() string { return a.input.Value() }

// Edit takes a key or a paste.
func (a *Area) Edit(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.PasteMsg:
		a.input.InsertString(strings.ReplaceAll(msg.Content, "\r\n", "\n"))
	case tea.KeyPressMsg:
		a.input, _ = a.input.Update(msg)
		a.input.ClearSelection() // none is drawn, and the next key would replace it
	}
}

// Moves takes a key, and reports whether it brought the cursor to another line.
func (a *Area) Moves(key tea.KeyPressMsg) bool {
	before := a.input.Cursor().Y
	a.Edit(key)
	return a.input.Cursor().Y != before
}

// Rows is how many lines the text takes in width cells.
func (a *Area) Rows(width int) int {
	a.input.SetWidth(width)
	return a.input.Height()
}

// Visible is the lines that fit in width by height cells with the cursor in sight, and the cursor's cell.
func (a *Area) Visible(width, height int) (lines []string, x, y int) {
	rows, cursor := a.Rows(width), a.input.Cursor()
	from, to := a.scroll.Window(cursor.Y, rows, max(height, 1))
	for _, line := range strings.Split(a.input.View(), "\n")[from:to] {
		lines = append(lines, theme.Truncate(strings.TrimRight(ansi.Strip(line), " "), width))
	}
	return lines, cursor.X, cursor.Y - from
}
