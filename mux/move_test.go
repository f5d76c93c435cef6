package mux

import (
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"ragtime/mux/layout"
	"ragtime/term"
)

func TestPanesAndWindowsMoveAndAreRestoredThere(t *testing.T) {
	f := newFixture(t)
	v, a, b, c := f.threePanes()
	f.ok(f.Swap(a, c))
	equal(t, "swapped", f.desktop(), "1:c[*c 40x23, b 40x11, a 40x11]")
	f.ok(f.Rotate(a, -1))
	equal(t, "rotated", f.desktop(), "1:b[*b 40x23, a 40x11, c 40x11]")
	f.ok(f.Break(a))
	f.refused(f.Break(a), "to itself already")
	f.ok(f.Swap(a, c))
	f.ok(f.MoveWindow(c, 1))
	equal(t, "moved", f.desktop(), "1:c[*c 81x23] 2:b[*b 40x23, a 40x23]")
	equal(t, "the viewer keeps its window", v.Focused(), b)
	f.refused(f.Join(a, a, layout.Cut{}), "beside itself")
	f.ok(f.Join(c, a, layout.Cut{Axis: layout.Rows, Before: true, Length: layout.Length{N: 5}}))
	f.ok(b.SetLabel(" my\x1b label "))
	const joined = "2:my label[*b 40x23, c 40x5, a 40x17]"
	equal(t, "joined", f.desktop(), joined)
	equal(t, "restored", f.restarted().desktop(), joined)
}

func TestAJoinThatDoesNotFitChangesNothing(t *testing.T) {
	f := newFixture(t)
	a, b := f.spawn(Spec{Name: "a", Place: Placement{Size: layout.Size{W: 3, H: 3}}}), f.spawn(Spec{Name: "b"})
	f.refused(f.Join(b, a, layout.Cut{}), "no room")
	equal(t, "layout", f.desktop(), "1:a[*a 3x3] 2:b[*b 80x24]")
}

func TestAPaneSaysWhatRunsAndATitleGoesWithItsProgram(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{})
	says := func(want string) {
		t.Helper()
		f.eventually("the pane says "+want, func() bool { info := p.Info(); return info.Label()+":"+info.Title == want })
	}
	says("sh:")
	f.typeIn(p, `sh -c 'printf "\033]2;notes\a"; exec cat'`+"\r")
	says("cat:notes")
	f.typeIn(p, "\x04")
	says("sh:")
}

func TestAWindowIsMarkedUntilItIsShown(t *testing.T) {
	f := newFixture(t)
	v := f.viewer(80, 24)
	f.spawn(Spec{Name: "front"})
	back := f.spawn(Spec{Name: "back", Argv: script(`echo hello; read line; printf '\a'; cat`)})
	marks := func() string {
		all, _ := v.Windows()
		return all[0].Marks() + "," + all[1].Marks()
	}
	f.eventually("activity", func() bool { return marks() == ",#" })
	f.typeIn(back, "\r")
	f.eventually("a bell", func() bool { return marks() == ",!" })
	watcher := f.NewWatcher()
	watcher.SetArea(layout.Size{W: 20, H: 5})
	f.ok(watcher.Show(back))
	equal(t, "after a watcher has looked", marks()+f.desktop(), ",!1:front[*front 80x23] 2:back[*back 80x23]")
	f.ok(v.Show(back))
	equal(t, "after the user has", marks(), "-,")
	equal(t, "events", len(f.eventsOf(back, Marked)) <= 2, true)
}

func TestRespawnKeepsThePlaceAndAFailureKeepsThePane(t *testing.T) {
	f := newFixture(t)
	_, _, b, _ := f.threePanes()
	before := f.desktop()
	_, err := f.Respawn(b, Spec{Argv: []string{"no-such-program"}})
	f.refused(err, "cannot run")
	equal(t, "after a failure", f.desktop(), before)
	next, err := f.Respawn(b, Spec{Argv: script("echo new; cat")})
	f.ok(err)
	f.shows(next, "new")
	equal(t, "layout", f.desktop(), before)
	equal(t, "number", next.Number(), b.Number())
	equal(t, "the old one is closed", b.Info().Closed, true)
}

func TestClearHistoryKeepsTheScreen(t *testing.T) {
	f := newFixture(t)
	p := f.spawn(Spec{Argv: script("seq 100; cat")})
	f.shows(p, "^100$")
	p.ClearHistory()
	equal(t, "first line", strings.Fields(p.Capture(term.CaptureOptions{Scrollback: true}))[0], "78")
}

// The mount here is a real folder, so a look at the disk would give another answer than MountHas does.
func TestNoDirectoryIsLookedUpInTheMount(t *testing.T) {
	f := newFixture(t)
	mount, err := filepath.EvalSymlinks(t.TempDir())
	f.ok(err)
	var gone atomic.Bool
	f.options.Mount = mount
	f.options.MountHas = func(dir string) bool { return dir != "tasks/done" || !gone.Load() }
	f.ok(os.MkdirAll(mount+"/tasks/done", 0o700))
	p := f.spawn(Spec{Argv: script("read line; exit 1"), Dir: mount + "/tasks/done"})
	equal(t, "there", p.CurrentDir(), mount+"/tasks/done")
	gone.Store(true)
	equal(t, "gone", p.CurrentDir(), mount+"/tasks")
}

func TestTheLayoutOfFormat1IsRestored(t *testing.T) {
	f := newFixture(t)
	stored, err := os.ReadFile("testdata/format-1.json")
	f.ok(err)
	f.ok(f.Restore(stored))
	equal(t, "layout", f.desktop(), "1:work[*a 35x24, b 44x24] 3:d[*d 80x24]")
	windows := f.Windows()
	f.ok(f.Break(f.Pane("b")))
	equal(t, "ids", [3]int{windows[0].ID, windows[1].ID, f.Windows()[1].ID}, [3]int{1, 3, 4})
	equal(t, "numbers differ", f.Pane("a").Number() != f.Pane("b").Number(), true)
}
