package dialog_test

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"ragtime/tui/dialog"
	"ragtime/tui/view"
	vt "ragtime/tui/view/viewtest"
)

func TestComposedTextKeepsItsLines(t *testing.T) {
	h, got := vt.NewHost(t), ""
	dialog.Compose(h, "note", "first\n\nsecond", func(text string) { got = text })
	h.Top().Update(tea.KeyPressMsg{Code: 'j', Mod: tea.ModCtrl})
	h.Top().Update(tea.PasteMsg{Content: "from Windows\r\n  from a terminal\rend"})
	vt.Want(t, h.Screen(80, 8), `^ note  first\n\n {7}second\n {7}from Windows\n {9}from a terminal\n {7}end +enter ok`)
	h.Top().Update(tea.KeyPressMsg{Code: tea.KeyLeft, Mod: tea.ModShift})
	h.Keys("! enter")
	if want := "first\n\nsecond\nfrom Windows\n  from a terminal\nen!d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongTextWrapsAndTheCursorStaysInSight(t *testing.T) {
	h := vt.NewHost(t)
	dialog.Compose(h, "note", "top\n"+strings.Repeat("some words ", 60)+"bottom", nil)
	lines := strings.Split(h.Screen(40, 4), "\n")
	if x, y, _ := h.Top().(view.Typist).Cursor(); len(lines) != 4 || y != 3 || !strings.HasSuffix(lines[y][:x], "bottom") {
		t.Errorf("the cursor is at %d,%d in %q", x, y, lines)
	}
	h.Keys(strings.Repeat("up ", 30))
	vt.Want(t, h.Screen(40, 4), `^ note  top\n +some words`)
}

func TestHostileTextFitsAnySize(t *testing.T) {
	h := vt.NewHost(t)
	dialog.Compose(h, vt.Hostile, vt.Hostile+vt.Hostile, nil)
	h.EverySize()
}
