package term

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
)

// guardedVT10x lets vt10x keep the screen. Our parser stands before it and passes
// on only text and the well-formed, clamped sequences that it knows, since others
// hang it, panic it or move its cursor. Modes and queries are the device's.
type guardedVT10x struct {
	device
	parser parser
	vt     vt10x.Terminal
	queued []byte // for vt

	rows         []Row // vt's screen as cells, as of the last refresh
	cursor       Cursor
	stale        bool
	clock        uint64
	version      uint64
	syncDeadline time.Time
}

func newGuardedVT10x(o Options) *guardedVT10x {
	size := vt10x.WithSize(clamp(o.Cols, 1, MaxSize), clamp(o.Rows, 1, MaxSize))
	return &guardedVT10x{device: newDevice(o.Events), vt: vt10x.New(size), stale: true}
}

func (e *guardedVT10x) Write(p []byte) (int, error) {
	e.parser.parse(p, e)
	e.flush()
	if !e.synchronized {
		e.changed()
	}
	return len(p), nil
}

func (e *guardedVT10x) flush() {
	_, _ = e.vt.Write(e.queued) // it reads from memory, which cannot fail
	e.queued = e.queued[:0]
}

func (e *guardedVT10x) changed() {
	e.stale = true
	e.version++
}

func (e *guardedVT10x) Resize(cols, rows int) {
	e.vt.Resize(clamp(cols, 1, MaxSize), clamp(rows, 1, MaxSize))
	e.EndSync()
}

func (e *guardedVT10x) Size() (cols, rows int)          { return e.vt.Size() }
func (e *guardedVT10x) RowVersion(y int) uint64         { return e.Row(y).Version }
func (e *guardedVT10x) Lines() (first, top int)         { return 0, 0 }
func (e *guardedVT10x) Line(n int) Row                  { return e.Row(n) }
func (e *guardedVT10x) Snapshot() *Snapshot             { return takeSnapshot(e) }
func (e *guardedVT10x) Version() uint64                 { return e.version }
func (e *guardedVT10x) SyncDeadline() (time.Time, bool) { return e.syncDeadline, e.synchronized }

// vt10x has no scrollback.
func (e *guardedVT10x) SetScrollback(int) {}
func (e *guardedVT10x) ClearScrollback()  {}

func (e *guardedVT10x) EndSync() {
	e.synchronized = false
	e.changed()
}

func (e *guardedVT10x) Row(y int) Row {
	if e.refresh(); y < 0 || y >= len(e.rows) {
		return Row{}
	}
	return e.rows[y]
}

func (e *guardedVT10x) Recolored(y int) []Cell {
	cells := e.Row(y).Cells
	return e.recolor(cells, len(cells))
}

func (e *guardedVT10x) packedLine(n int) (packed []byte, wrapped bool) {
	var p packer
	row := e.Row(n)
	p.addCells(row.Cells)
	return p.data, row.Wrapped
}

func (e *guardedVT10x) Cursor() Cursor {
	e.refresh()
	return e.cursor
}

func (e *guardedVT10x) refresh() {
	if !e.stale {
		return
	}
	e.stale = false
	cols, rows := e.vt.Size()
	if len(e.rows) != rows || e.colorsChanged {
		e.rows, e.colorsChanged = make([]Row, rows), false
	}
	cells := make([]Cell, cols)
	for y := range e.rows {
		for x := range cells {
			cells[x] = cellOfVT10x(e.vt.Cell(x, y))
		}
		row := &e.rows[y]
		row.Wrapped = e.vt.Cell(cols-1, y).Mode&vt10xWrap != 0
		if !slices.Equal(row.Cells, cells) {
			e.clock++
			row.Cells, row.Version = append(row.Cells[:0], cells...), e.clock
		}
	}
	c := e.vt.Cursor()
	e.cursor = e.cursorAt(c.X, c.Y)
}

func (e *guardedVT10x) ascii(run []byte) { e.queued = append(e.queued, run...) }
func (e *guardedVT10x) char(r rune)      { e.queued = utf8.AppendRune(e.queued, r) }
func (e *guardedVT10x) dcs([]byte)       {}

func (e *guardedVT10x) osc(data []byte, terminator string) { e.command(string(data), terminator) }

func (e *guardedVT10x) control(b byte) {
	switch b {
	case bel:
		e.bell()
	case '\b', '\t', '\n', '\v', '\f', '\r':
		e.queued = append(e.queued, b)
	}
}

func (e *guardedVT10x) escape(intermediate, final byte) {
	switch {
	case intermediate == '(' || intermediate == '#':
		e.queued = append(e.queued, esc, intermediate, final)
	case intermediate != 0:
	case final == '=' || final == '>':
		e.modes.AppKeypad = final == '='
	case final == 'c':
		e.reset()
		// vt10x's own reset stays on the alternate screen, and clears only part of it.
		e.switchScreen(1049, false)
		e.queued = append(e.queued, "\x1bc\x1b[2J"...)
	case strings.IndexByte("78DEHM", final) >= 0:
		e.queued = append(e.queued, esc, final)
	}
}

func (e *guardedVT10x) csi(s *csi) {
	cols, rows := e.vt.Size()
	switch {
	case s.plain() && s.final == 'm':
		if s.colons == 0 {
			e.forward(s, 0, 255)
		}
	case s.plain() && strings.IndexByte("JKgsu", s.final) >= 0:
		e.forward(s, 0, 3)
	case s.plain() && s.final == 'r':
		e.queued = fmt.Appendf(e.queued, "\x1b[%d;%dr", s.arg(0, 1), s.arg(1, rows))
	case s.plain() && strings.IndexByte("@ABCDEFGHILMPSTXZ`adef", s.final) >= 0:
		e.forward(s, 1, max(cols, rows))
	case s.prefix == '?' && s.intermediate == 0 && (s.final == 'h' || s.final == 'l'):
		for _, mode := range s.args() {
			e.setPrivateMode(mode, s.final)
		}
	default:
		e.flush()
		c := e.vt.Cursor()
		e.request(s, place{c.X, c.Y, cols, rows})
	}
}

// forward passes s on with each parameter clamped.
func (e *guardedVT10x) forward(s *csi, lo, hi int) {
	e.queued = append(e.queued, esc, '[')
	for i, n := range s.args() {
		if i > 0 {
			e.queued = append(e.queued, ';')
		}
		e.queued = strconv.AppendInt(e.queued, int64(clamp(n, lo, hi)), 10)
	}
	e.queued = append(e.queued, s.final)
}

func (e *guardedVT10x) setPrivateMode(mode int, final byte) {
	switch on := final == 'h'; {
	case mode == 2026 && on && !e.synchronized:
		e.flush()
		e.changed()
		e.refresh()
		e.syncDeadline = time.Now().Add(syncTimeout)
	case mode == 47 || mode == 1047 || mode == 1049:
		e.switchScreen(mode, on)
	case mode == 6 || mode == 7:
		e.queued = fmt.Appendf(e.queued, "\x1b[?%d%c", mode, final)
	}
	e.setMode(mode, final == 'h')
}

// switchScreen asks only for a change: told to leave the main screen, vt10x swaps.
func (e *guardedVT10x) switchScreen(mode int, toAlt bool) {
	e.flush()
	switch onAlt := e.vt.Mode()&vt10x.ModeAltScreen != 0; {
	case toAlt && !onAlt:
		e.queued = fmt.Appendf(e.queued, "\x1b[?%dh", mode)
	case onAlt && !toAlt:
		e.queued = fmt.Appendf(e.queued, "\x1b[?%dl", mode)
	}
}
