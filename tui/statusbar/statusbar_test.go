package statusbar

import (
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"ragtime/mux/attention"
	"ragtime/tui/records"
	"ragtime/tui/view"
	vt "ragtime/tui/view/viewtest"
)

var (
	twoWindows = State{Windows: []Window{{Index: 1, Name: "main", Current: true}, {Index: 2, Name: "logs"}}}
	busyDay    = Facts{NeedsYou: []attention.Item{{Session: "ann", Text: "wants to run rm"}}, Progress: records.Progress{Done: 3, Total: 12}, CostUSD: 2.1}
)

func render(t *testing.T, b *Bar, s State, f Facts, width int) string {
	t.Helper()
	return vt.Text(t, b.Render(s, f, width), width, 1+mostFailureRows)
}

func TestTheCountNamesTheStatesBetweenAsRoomAllows(t *testing.T) {
	f := busyDay
	f.NeedsYou = append(f.NeedsYou, attention.Item{})
	f.Between = []records.Tally{{State: "review", Count: 1}, {State: "queued", Count: 2}, {State: "returned", Count: 1}}
	b := New(vt.NewHost(t))
	vt.Want(t, render(t, b, twoWindows, f, 200), `2 need you +3/12 done, 1 in review, 2 queued, 1 returned +\$2\.10`)
	vt.Want(t, render(t, b, twoWindows, f, 80), `2:logs .*3/12 done, 1 in review +\$2\.10`)
}

func TestEverythingFitsIn80Columns(t *testing.T) {
	b := New(vt.NewHost(t))
	vt.Want(t, render(t, b, twoWindows, busyDay, 80), `^ 1:main\* 2:logs +1 needs you +3/12 done +\$2\.10 .*ctrl-b h help$`)
	vt.Want(t, render(t, b, twoWindows, busyDay, 120), `ctrl-b n ann: wants to run rm`)
}

func TestTheCurrentWindowShowsAmongMany(t *testing.T) {
	var s State
	for i := range 40 {
		s.Windows = append(s.Windows, Window{Index: i, Name: "shell", Current: i == 31})
	}
	b := New(vt.NewHost(t))
	text := render(t, b, s, busyDay, 80)
	vt.Want(t, text, `….* 31:shell\*.*… +1 needs you`)
	before, _, _ := strings.Cut(text, "31:")
	toChip, _, _ := strings.Cut(text, "needs you")
	for at, want := range map[string]string{before: "window select 31", toChip: "needs"} {
		if got := strings.Join(b.CommandAt(ansi.StringWidth(at)), " "); got != want {
			t.Errorf("a click runs %q, and not %q", got, want)
		}
	}
}

func TestTheWayOutOutlastsOtherHints(t *testing.T) {
	s := twoWindows
	for i := range 20 {
		s.Hints = append(s.Hints, view.Hint{Key: fmt.Sprint(i), Does: "does this"})
	}
	s.Hints = append(s.Hints, view.Hint{Key: "?", Does: "keys"}, view.Hint{Key: "esc", Does: "back"})
	vt.Want(t, render(t, New(vt.NewHost(t)), s, busyDay, 80), `1 needs you .*0 does this .*\? keys +esc back$`)
}

func TestALongRefusalIsShownWhole(t *testing.T) {
	s := State{Failure: strings.Repeat("because ", 20) + "so there"}
	vt.Want(t, render(t, New(vt.NewHost(t)), s, Facts{}, 80), `^ × because`, `so there$`)
}

func TestHostileTextFitsAnyWidth(t *testing.T) {
	b := New(vt.NewHost(t))
	facts := Facts{NeedsYou: []attention.Item{{Text: vt.Hostile}}, Problems: []Problem{{Text: vt.Hostile}, {}}}
	windows := []Window{{Name: vt.Hostile, Current: true}}
	for _, s := range []State{{Windows: windows}, {Flash: vt.Hostile}, {Failure: vt.Hostile}, {Prefix: true}, {Mode: "copy"}} {
		for width := 1; width < 130; width++ {
			render(t, b, s, facts, width)
		}
	}
}
