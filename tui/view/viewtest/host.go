// Package viewtest hosts views in tests, on a real Score with no server.
package viewtest

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"ragtime/cmd/app"
	"ragtime/term/input"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// Host is a view.Host that records what it is asked.
type Host struct {
	App *app.App
	// Dir is what Cwd returns.
	Dir string
	// Failure is the last that was shown, and Shown the panes that were gone to.
	Failure string
	Shown   []string
	// Stalled leaves work in the background undone.
	Stalled bool

	t     testing.TB
	theme *theme.Theme
	stack []view.View
}

// NewHost returns a host on a scratch App.
func NewHost(t testing.TB) *Host {
	t.Helper()
	return &Host{App: newApp(t), Dir: t.TempDir(), t: t, theme: theme.New(theme.Dark)}
}

// Top is the view that has the keys, or nil.
func (h *Host) Top() view.View {
	if len(h.stack) == 0 {
		return nil
	}
	return h.stack[len(h.stack)-1]
}

// Keys presses keys, named as in config.yaml and separated by spaces.
func (h *Host) Keys(names string) {
	h.t.Helper()
	for name := range strings.FieldsSeq(names) {
		key, err := input.ParseKey(name)
		if err != nil {
			h.t.Fatal(err)
		}
		h.Top().Update(tea.KeyPressMsg(key))
	}
}

// Answer pastes text into a prompt and presses Enter.
func (h *Host) Answer(text string) {
	h.Top().Update(tea.PasteMsg{Content: text})
	h.Keys("enter")
}

// Refresh tells every view that everything has changed.
func (h *Host) Refresh() {
	for _, v := range slices.Clone(h.stack) {
		v.Update(view.Everything)
	}
}

// Screen is the text of the view on top.
func (h *Host) Screen(width, height int) string {
	h.t.Helper()
	return Text(h.t, h.Top().Render(width, height), width, height)
}

// Click clicks the first place where the view on top shows text.
func (h *Host) Click(width, height int, text string) {
	h.t.Helper()
	for y, line := range strings.Split(h.Screen(width, height), "\n") {
		if before, _, ok := strings.Cut(line, text); ok {
			h.Top().Update(tea.MouseClickMsg{X: ansi.StringWidth(before), Y: y, Button: tea.MouseLeft})
			return
		}
	}
	h.t.Fatalf("%q is not on the screen:\n%s", text, h.Screen(width, height))
}

// The rest implements view.Host.

func (h *Host) Theme() *theme.Theme { return h.theme }
func (h *Host) Flash(string)        {}
func (h *Host) Run(...string) error { return nil }
func (h *Host) Fail(err error) {
	if err != nil {
		h.Failure = err.Error()
	}
}

func (h *Host) KeyFor(name string) string { return "ctrl-b " + name[:1] }
func (h *Host) Cwd() string               { return h.Dir }

// Background does the work at once, or if the host is Stalled never.
func (h *Host) Background(work func() func()) {
	if !h.Stalled {
		work()()
	}
}

func (h *Host) Push(v view.View) {
	h.stack = append(h.stack, v)
	v.Update(view.Everything)
}

func (h *Host) Close(v view.View) {
	if i := slices.Index(h.stack, v); i >= 0 {
		h.stack = slices.Delete(h.stack, i, i+1)
		if closer, ok := v.(view.Closer); ok {
			closer.Closed()
		}
	}
}

func (h *Host) ShowPane(session string) error {
	h.Shown = append(h.Shown, session)
	return nil
}
