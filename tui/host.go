package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"ragtime/tui/chooser"
	"ragtime/tui/help"
	"ragtime/tui/palette"
	"ragtime/tui/popup"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// The exported methods here make the model a view.Host.

const flashTime = 3 * time.Second

// remarks is what the status bar has been asked to say.
type remarks struct {
	flash   string
	flashes flashOver // counts them, so that one's end does not clear the next
	failure string
}

type flashOver int

func (r *remarks) expire(which flashOver) {
	if which == r.flashes {
		r.flash = ""
	}
}

func (m *model) Flash(text string) {
	m.remarks.flashes++
	m.remarks.flash = text
	over := m.remarks.flashes
	m.later(tea.Tick(flashTime, func(time.Time) tea.Msg { return over }))
}

func (m *model) Fail(err error) {
	if err != nil {
		m.remarks.failure = err.Error()
	}
}

func (m *model) Push(v view.View) {
	m.remove(v)
	m.stack = append(m.stack, v)
	m.later(v.Update(view.Everything))
}

func (m *model) Close(v view.View) {
	if v.Placement() != view.Side {
		m.shown = slices.DeleteFunc(m.shown, func(s shown) bool { return s.view == v })
	}
	if closer, ok := v.(view.Closer); m.remove(v) && ok {
		closer.Closed()
	}
}

func (m *model) remove(v view.View) (found bool) {
	before := len(m.stack)
	m.stack = slices.DeleteFunc(m.stack, func(other view.View) bool { return other == v })
	return len(m.stack) < before
}

func (m *model) ShowPane(session string) error {
	err := m.client.showPane(session)
	if err == nil {
		m.closeViews()
		m.enlarge()
	}
	return err
}

func (m *model) Background(work func() func()) {
	m.later(func() tea.Msg {
		then := work()
		return act{do: func(*model) { then() }, done: make(chan struct{})}
	})
}

func (m *model) KeyFor(command string) string {
	if key, ok := m.keys.KeyFor(command); ok {
		return m.keys.Prefix + " " + key
	}
	return ""
}

func (m *model) Run(words ...string) error { return m.client.startCommand(words) }
func (m *model) Theme() *theme.Theme       { return m.look.theme }
func (m *model) Cwd() string               { return m.client.paneDir() }

// top is the view that has the keys, or nil.
func (m *model) top() view.View {
	if len(m.stack) == 0 {
		return nil
	}
	return m.stack[len(m.stack)-1]
}

func (m *model) showing(placement view.Placement) bool {
	return slices.ContainsFunc(m.stack, func(v view.View) bool { return v.Placement() == placement })
}

// closeViews spares a popup, whose program would end with it.
func (m *model) closeViews() {
	for _, v := range slices.Backward(slices.Clone(m.stack)) {
		if !popup.Is(v) {
			m.Close(v)
		}
	}
}

func (m *model) open(name, arg string) error {
	switch name {
	case "palette":
		palette.Show(m, m.client.Commands, m.keys.Keymap)
	case "help":
		help.Show(m, m.keys.Keymap)
	case "windows":
		chooser.Show(m.client.App, m, m.client.viewer, arg != "")
	case "numbers":
		m.Push(&paneNumbers{m})
	default:
		return m.views.Open(name, arg)
	}
	return nil
}
