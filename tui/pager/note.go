package pager

import (
	tea "charm.land/bubbletea/v2"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// Note is a text that does not change, and what can be done about it.
type Note struct {
	Heading string
	Body    func(t *theme.Theme, width int) []theme.Line
	// Actions each close the note, and then run.
	Actions view.Keymap
}

// Text is the Body of a Note that is plain text.
func Text(text string) func(*theme.Theme, int) []theme.Line {
	return func(t *theme.Theme, width int) []theme.Line { return theme.Paragraph(t.Text, text, width) }
}

// Title implements Page.
func (n Note) Title() string { return n.Heading }

// Lines implements Page.
func (n Note) Lines(t *theme.Theme, width int) []theme.Line { return n.Body(t, width) }

// Show opens the note.
func (n Note) Show(host view.Host) {
	v := &noteView{Pager: New(host, n)}
	for _, action := range n.Actions {
		do := action.Do
		action.Do = func(key string) {
			host.Close(v)
			do(key)
		}
		v.keys = append(v.keys, action)
	}
	v.keys = append(v.keys, view.Bind("esc q enter", "close", func() { host.Close(v) }))
	host.Push(v)
}

type noteView struct {
	*Pager
	keys view.Keymap
}

func (v *noteView) Hints() []view.Hint { return v.keys.Hints() }

func (v *noteView) Update(msg tea.Msg) tea.Cmd {
	v.Handle(msg, v.keys)
	return nil
}

// KeySheet binds ? to a list of all of a view's hints, for when the status bar
// has no room for them.
func KeySheet(host view.Host, hints func() []view.Hint) view.Binding {
	return view.Bind("?", "keys", func() {
		all := append([]view.Hint{{Key: "j k g G", Does: "down, up, first, last"}}, hints()...)
		Note{Heading: "Keys", Body: func(t *theme.Theme, _ int) []theme.Line {
			var lines []theme.Line
			for _, hint := range all {
				lines = append(lines, append(theme.Line{theme.S(t.Key, hint.Key)}.Fit(10), theme.S(t.Text, hint.Does)))
			}
			return lines
		}}.Show(host)
	})
}
