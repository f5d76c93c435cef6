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
	Actions view.Bindings
}

// Text is the Body of a Note that is plain text.
func Text(text string) func(*theme.Theme, int) []theme.Line {
	return func(t *theme.Theme, width int) []theme.Line { return theme.Paragraph(t.Text, text, width) }
}

// Title implements Page.
func (n Note) Title() string { return n.Heading }

// Lines implements Page. The actions end the text, where the eye is.
func (n Note) Lines(t *theme.Theme, width int) []theme.Line {
	var actions theme.Line
	for _, hint := range n.Actions.Hints() {
		actions = append(actions, t.Press(hint.Key, hint.Does+"   ")...)
	}
	if actions == nil {
		return n.Body(t, width)
	}
	return append(n.Body(t, width), nil, actions)
}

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
	keys view.Bindings
}

func (v *noteView) Hints() []view.Hint { return v.keys.Hints() }

func (v *noteView) Update(msg tea.Msg) tea.Cmd {
	v.Handle(msg, v.keys)
	return nil
}
