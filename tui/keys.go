package tui

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/mux"
	"ragtime/term/input"
	"ragtime/tui/keymap"
	"ragtime/tui/view"
)

// repeatTime is how soon a repeating key must come again to need no prefix, as in tmux.
const repeatTime = 500 * time.Millisecond

// prefixKeys is the keymap, and how far a sequence of keys has come.
type prefixKeys struct {
	*keymap.Keymap
	pending     bool      // the prefix has been pressed
	repeatUntil time.Time // checked at the next key, so it needs no timer
}

func (k *prefixKeys) listening() bool { return k.pending || !k.repeatUntil.IsZero() }

func (k *prefixKeys) forget() { k.pending, k.repeatUntil = false, time.Time{} }

func (m *model) key(event input.Event, name string, at time.Time) {
	binding, bound := m.keys.Lookup(name)
	pending, repeating := m.keys.pending, binding.Repeat && at.Before(m.keys.repeatUntil)
	m.keys.forget()
	top := m.top()
	if root, ok := m.keys.LookupRoot(name); ok && !pending && !repeating && !takesText(top) && !m.passesThrough(root) {
		binding, bound, pending = root, true, true
		binding.Repeat = false
	}
	switch {
	case bound && (pending || repeating):
		if binding.Repeat {
			m.keys.repeatUntil = at.Add(repeatTime)
		}
		m.closeViews()
		m.Fail(m.Run(binding.Words...))
	case pending:
		if name != "esc" && name != "ctrl-c" {
			m.Flash(fmt.Sprintf("%s %s is not bound", m.keys.Prefix, name))
		}
	case name == m.keys.Prefix && !takesText(top):
		m.keys.pending = true
	case top != nil:
		key, _ := event.Event.(uv.KeyPressEvent)
		m.later(top.Update(tea.KeyPressMsg(key)))
	default:
		m.paneKey(event)
	}
}

// passesThrough reports whether a root key belongs to a program that has the focused pane's terminal.
func (m *model) passesThrough(root keymap.Binding) bool {
	p := m.window.Current.Focused
	return root.Unless != nil && p != nil && m.top() == nil && m.window.frozen[p] == nil &&
		slices.ContainsFunc(p.ForegroundNames(), root.Unless.MatchString)
}

// takesText reports whether a view needs every key, the prefix included.
func takesText(v view.View) bool {
	if typist, ok := v.(view.Typist); ok {
		_, _, typing := typist.Cursor()
		return typing
	}
	return v != nil && v.Placement() == view.Line
}

// paneKey gives a key to the focused pane, or to its copy mode.
func (m *model) paneKey(event input.Event) {
	switch p := m.window.Current.Focused; {
	case p == nil:
	case m.window.frozen[p] != nil:
		m.copyKey(p, event)
	default:
		m.typeInWindow(p, event)
	}
}

// typeInWindow types into a pane and, if its window is synced, into all the others that run.
func (m *model) typeInWindow(p *mux.Pane, event input.Event) {
	if m.client.ReadOnly {
		m.Flash(errReadOnly.Error())
		return
	}
	for _, other := range m.window.Current.Panes {
		if other == p || m.window.Current.Synced && other.Info().State == mux.Running {
			m.Fail(m.client.typeInto(other, event))
		}
	}
}
