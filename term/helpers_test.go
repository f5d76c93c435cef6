package term

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// probe is an emulator that records its events.
type probe struct {
	Emulator
	replies string
	events  []string
}

func newProbe(kind Kind, cols, rows int) *probe {
	p := &probe{}
	note := func(kind string, args ...any) { p.events = append(p.events, fmt.Sprint(kind, args)) }
	p.Emulator, _ = New(Options{Kind: kind, Cols: cols, Rows: rows, Scrollback: 300, Events: Events{
		Reply:     func(b []byte) { p.replies += string(b) },
		Bell:      func() { note("bell") },
		Title:     func(s string) { note("title", s) },
		Clipboard: func(s string) { note("clipboard", s) },
		Notify:    func(title, body string) { note("notify", title, body) },
		Status:    func(s Status) { note("status", s) },
	}})
	return p
}

func (p *probe) write(s string) *probe {
	_, _ = p.Write([]byte(s))
	return p
}

// screen is the rows joined by "|".
func (p *probe) screen() string {
	return strings.ReplaceAll(strings.TrimSuffix(Capture(p, CaptureOptions{}), "\n"), "\n", "|")
}

func (p *probe) history() string {
	var lines []string
	for n, top := p.Lines(); n < top; n++ {
		lines = append(lines, p.Line(n).Text())
	}
	return strings.Join(lines, "|")
}

func (p *probe) at() [2]int { return [2]int{p.Cursor().X, p.Cursor().Y} }

// state is all that can be seen of an emulator.
func (p *probe) state() string {
	return fmt.Sprintf("%q\n%+v %+v\n%q %q", Capture(p, CaptureOptions{Scrollback: true, ANSI: true, Join: true}),
		p.Cursor(), p.Modes(), p.replies, p.events)
}

func (p *probe) cell(x, y int) Cell {
	if cells := p.Row(y).Cells; x < len(cells) {
		return cells[x]
	}
	return Cell{}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func eachKind(t *testing.T, test func(*testing.T, Kind)) {
	for _, kind := range []Kind{Native, VT10x} {
		t.Run(string(kind), func(t *testing.T) { test(t, kind) })
	}
}

// checkInvariants fails if the emulator is in a state that a painter could not draw.
func checkInvariants(t testing.TB, e Emulator) {
	t.Helper()
	cols, rows := e.Size()
	if c := e.Cursor(); c.X < 0 || c.X >= cols || c.Y < 0 || c.Y >= rows {
		t.Fatalf("cursor %+v is off a screen of %dx%d", c, cols, rows)
	}
	first, top := e.Lines()
	for n := first; n < top+rows; n++ {
		cells := e.Line(n).Cells
		if len(cells) > cols {
			t.Fatalf("line %d has %d cells in %d columns", n, len(cells), cols)
		}
		wide := false
		for x, c := range append(slices.Clone(cells), Cell{}) {
			if wide != (c.Width() == 0) {
				t.Fatalf("line %d has half a wide character at column %d", n, x)
			}
			if strings.ContainsFunc(c.Text(), isControl) {
				t.Fatalf("line %d has a control character at column %d", n, x)
			}
			wide = c.Width() == 2
		}
	}
}

// styledLine is the cells as text and escape sequences.
func styledLine(cells []Cell) string {
	var p packer
	p.addCells(cells)
	return string(appendLine(nil, p.data, true, false))
}
