package pager

import (
	"cmp"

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

// KeySheet binds ? to a list of all of a view's keys, for when the status bar
// has no room for them.
func KeySheet(host view.Host, keys func() view.Bindings) view.Binding {
	motion := view.Binding{Hint: view.Hint{Key: "j k g G"}, Help: "down, up, first, last"}
	return view.Bind("?", "keys", func() {
		all := append(view.Bindings{motion}, keys()...)
		Note{Heading: "Keys", Body: func(t *theme.Theme, _ int) (lines []theme.Line) {
			for _, b := range all {
				if help := cmp.Or(b.Help, b.Hint.Does); help != "" && b.Keys != "?" {
					lines = append(lines, append(theme.Line{theme.S(t.Key, b.Hint.Key)}.Fit(10), theme.S(t.Text, help)))
				}
			}
			return lines
		}}.Show(host)
	})
}
