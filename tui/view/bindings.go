package view

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// Binding is one action of a view, with its keys and its hint.
type Binding struct {
	// Keys are Bubble Tea's names for the keys, separated by spaces.
	Keys string
	// Hint is empty for a key that goes without saying.
	Hint Hint
	// Help says it in more words, where the hint is too short to explain itself.
	Help string
	Do   func(key string)
}

// Bind makes a Binding whose hint shows the first of its keys. It has no hint
// if does is empty.
func Bind(keys, does string, do func()) Binding {
	first, _, _ := strings.Cut(keys, " ")
	return Binding{Keys: keys, Hint: Hint{Key: first, Does: does}, Do: func(string) { do() }}
}

// Explain returns the binding with its Help.
func (b Binding) Explain(help string) Binding {
	b.Help = help
	return b
}

// Bindings are the keys that apply now. One list serves both Update and Hints, so
// a hint cannot name a key that does nothing.
type Bindings []Binding

// Press runs the first binding for a key, and reports whether there is one.
func (list Bindings) Press(key tea.KeyPressMsg) bool {
	name := key.String()
	for _, b := range list {
		if slices.Contains(strings.Fields(b.Keys), name) {
			b.Do(name)
			return true
		}
	}
	return false
}

// Hints lists the bindings that have a hint.
func (list Bindings) Hints() []Hint {
	var hints []Hint
	for _, b := range list {
		if b.Hint.Does != "" {
			hints = append(hints, b.Hint)
		}
	}
	return hints
}

// Far is a step that reaches the end of any list.
const Far = 1 << 30

// Motion binds the keys that go up and down a list.
func Motion(page int, step func(rows int)) Bindings {
	page = max(page, 1)
	return Bindings{
		Bind("j down", "", func() { step(1) }),
		Bind("k up", "", func() { step(-1) }),
		Bind("pgdown ctrl+d ctrl+f", "", func() { step(page) }),
		Bind("pgup ctrl+u", "", func() { step(-page) }),
		Bind("G end", "", func() { step(Far) }),
		Bind("g home", "", func() { step(-Far) }),
	}
}

// Wheel is how many rows a turn of the wheel moves a list.
func Wheel(msg tea.MouseWheelMsg) int {
	switch msg.Button {
	case tea.MouseWheelUp:
		return -1
	case tea.MouseWheelDown:
		return 1
	default:
		return 0
	}
}
