package mux

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/mux/layout"
)

// desktop draws the windows as "1:name[a 80x24, *b 80x24]", with * on the focus.
func (f *fixture) desktop() string {
	var windows []string
	for _, w := range f.Windows() {
		var panes []string
		for _, tile := range w.Tiles {
			p, star := w.Pane(tile.Pane), ""
			if p == w.Focused {
				star = "*"
			}
			size := p.screen.currentSize()
			panes = append(panes, fmt.Sprintf("%s%s %dx%d", star, p.Name(), size.W, size.H))
		}
		windows = append(windows, fmt.Sprintf("%d:%s[%s]", w.Number, w.Name, strings.Join(panes, ", ")))
	}
	return strings.Join(windows, " ")
}

func (f *fixture) viewer(w, h int) *Viewer {
	v := f.NewViewer()
	v.SetArea(layout.Size{W: w, H: h})
	return v
}

// threePanes is a on the left, and b above c on the right.
func (f *fixture) threePanes() (v *Viewer, a, b, c *Pane) {
	v = f.viewer(81, 24)
	a = f.spawn(Spec{Name: "a"})
	b = f.spawn(Spec{Name: "b", Place: Placement{Beside: a, Cut: layout.Cut{Axis: layout.Columns}, Viewer: v}})
	c = f.spawn(Spec{Name: "c", Place: Placement{Beside: b, Cut: layout.Cut{Axis: layout.Rows}, Viewer: v}})
	return v, a, b, c
}

func TestSplitFocusZoomAndClose(t *testing.T) {
	f := newFixture(t)
	v, a, _, c := f.threePanes()
	equal(t, "split", f.desktop(), "1:c[a 40x23, b 40x11, *c 40x11]")
	f.ok(f.FocusToward(c, layout.Left))
	f.ok(f.FocusToward(a, layout.Right))
	equal(t, "the neighbour last focused", v.Focused(), c)
	f.ok(f.ToggleZoom(c))
	f.typeIn(c, "stty size\r")
	f.shows(c, "23 81")
	f.ok(f.Focus(a))
	equal(t, "moving the focus unzooms", f.desktop(), "1:a[*a 40x23, b 40x11, c 40x11]")
	f.ok(f.Kill(a))
	equal(t, "closed", f.desktop(), "1:c[b 81x11, *c 81x11]")
	f.refused(v.Show(a), "is closed")
}

func TestATinyTerminalShowsOnePaneAndLosesNoLayout(t *testing.T) {
	f := newFixture(t)
	v, a, _, _ := f.threePanes()
	f.ok(f.Resize(a, layout.Left, 10))
	before := f.desktop()
	v.SetArea(layout.Size{W: 4, H: 3})
	equal(t, "tiny", f.desktop(), "1:c[*c 4x2]")
	_, err := f.Spawn(Spec{Dir: f.dir, Place: Placement{Beside: a}})
	f.refused(err, "no room")
	v.SetArea(layout.Size{})
	v.SetArea(layout.Size{W: 81, H: 24})
	equal(t, "large again", f.desktop(), before)
}

func TestTheLastActiveViewerSetsTheSize(t *testing.T) {
	f := newFixture(t)
	f.spawn(Spec{Name: "a"})
	f.spawn(Spec{Name: "b", Place: Placement{Size: layout.Size{W: 33, H: 7}}})
	large, small := f.viewer(200, 51), f.viewer(60, 21)
	equal(t, "the newest", f.desktop(), "1:a[*a 60x20] 2:b[*b 33x7]")
	large.MarkActive()
	equal(t, "the active one", f.desktop(), "1:a[*a 200x50] 2:b[*b 33x7]")
	f.ok(large.StepWindow(-1))
	equal(t, "one each", f.desktop(), "1:a[*a 60x20] 2:b[*b 200x50]")
	large.Close()
	small.Close()
	equal(t, "detached", f.desktop(), "1:a[*a 60x20] 2:b[*b 200x50]")
}

func TestANewPaneTakesNobodysFocusAndTheLowestFreeNumber(t *testing.T) {
	f := newFixture(t)
	v := f.viewer(80, 25)
	a, b := f.spawn(Spec{Name: "a"}), f.spawn(Spec{Name: "b"})
	f.spawn(Spec{Name: "c"})
	f.ok(f.Kill(b))
	f.spawn(Spec{Argv: []string{"cat"}})
	equal(t, "focus", v.Focused(), a)
	equal(t, "second window", f.Windows()[1].Name, "cat")
	f.refused(v.SelectWindow(4), "no window 4")
	f.ok(v.SelectWindow(3))
	f.ok(v.LastWindow())
	equal(t, "back", v.Focused(), a)
	f.ok(f.Kill(f.Panes()...))
	left, _ := v.Windows()
	equal(t, "windows left", len(left), 0)
}

func TestAGroupIsTiledSixToAWindow(t *testing.T) {
	f := newFixture(t)
	for _, name := range strings.Split("abcdefg", "") {
		f.spawn(Spec{Name: name, Place: Placement{Group: "team"}})
	}
	equal(t, "windows", f.desktop(), "1:team[*a 80x24, b 80x24, c 80x24, d 80x24, e 80x24, f 80x24] 2:team[*g 242x49]")
}

func TestAGroupShowsOnlyAsManyPanesAsCanBeUsed(t *testing.T) {
	f := newFixture(t)
	for _, name := range strings.Split("abcde", "") {
		f.spawn(Spec{Name: name, Place: Placement{Group: "team"}})
	}
	v := f.viewer(90, 34)
	equal(t, "the first page", f.desktop(), "1:team[*a 90x16, b 90x16]")
	f.ok(f.FocusToward(f.Pane("b"), layout.Down))
	equal(t, "the second", f.desktop(), "1:team[*c 90x16, d 90x16]")
	for _, area := range []layout.Size{{W: 45, H: 29}, {W: 53, H: 23}, {W: 90, H: 34}, {W: 130, H: 20}, {W: 183, H: 59}} {
		v.SetArea(area)
		for _, p := range f.Panes() {
			if size := p.screen.currentSize(); size.W < min(usable.W, area.W) || size.H < usable.H-1 {
				t.Errorf("in %v, %s has %v", area, p.Name(), size)
			}
		}
	}
	v.SetArea(layout.Size{W: 90, H: 34})
	f.spawn(Spec{Name: "split", Place: Placement{Beside: f.Pane("c")}})
	equal(t, "after a split", f.desktop(), "1:team[*c 45x16, split 44x16, d 90x16] 2:team[*a 90x16, b 90x16] 3:team[*e 90x33]")
}

func TestANameUsedAgainTakesTheDeadPanesTile(t *testing.T) {
	f := newFixture(t)
	_, _, b, _ := f.threePanes()
	f.typeIn(b, "kill -9 $$\r")
	f.ended(b)
	again := f.spawn(Spec{Name: "b"})
	equal(t, "layout", f.desktop(), "1:c[a 40x23, b 40x11, *c 40x11]")
	equal(t, "the name", f.Pane("b"), again)
	equal(t, "the earlier pane", f.Pane(b.ID()), b)
}

func TestATemporaryPaneIsNoSessionAndReturnsItsViewer(t *testing.T) {
	f := newFixture(t)
	v := f.viewer(80, 25)
	f.spawn(Spec{})
	origin := f.spawn(Spec{Place: Placement{Viewer: v}})
	editor := f.spawn(Spec{Argv: script("read line; exit 1"), Temporary: true, Place: Placement{Viewer: v}})
	equal(t, "focus", v.Focused(), editor)
	equal(t, "sessions", len(f.Panes()), 2)
	equal(t, "its processes' pane", f.PaneOf(editor.Info().PID), "")
	f.typeIn(editor, "\r")
	f.ended(editor)
	equal(t, "focus afterwards", v.Focused(), origin)
	equal(t, "known", f.Pane(editor.ID()), nil)
	equal(t, "notices", len(f.eventsOf(editor, Started, Exited, Forgotten)), 0)
}
