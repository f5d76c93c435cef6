package term

import "time"

// syncTimeout is how long a synchronized update may hide the screen.
const syncTimeout = time.Second

// native is Ragtime's own emulator. This file is its face to readers; print.go,
// dispatch.go, edit.go and reflow.go change it.
type native struct {
	device
	parser parser

	cols, rows  int
	main, alt   screen
	screen      *screen // the one in use
	history     history
	cursor      cursor
	mainCursor  cursor // where the cursor left the main screen
	top, bottom int    // the scroll region, both rows included
	left, right int    // its side margins, both columns included
	tabs        []bool
	lastChar    rune // for REP and for joining clusters

	clock   uint64 // the last version given out
	version uint64
	held    heldScreen
	buffer  []Cell
}

type screen struct {
	lines []*line
	saved cursor
}

// cursor is all that DECSC saves.
type cursor struct {
	x, y        int
	pendingWrap bool // the last column is filled, and the next character wraps
	pen         Style
	origin      bool    // only meaningful when saved
	graphics    [2]bool // whether G0 and G1 are the DEC line-drawing set
	shift       uint8   // which of them is in use
}

// heldScreen is what readers see during a synchronized update.
type heldScreen struct {
	open     bool
	deadline time.Time
	lines    []line
	cursor   Cursor
	top      int
}

func newNative(o Options) *native {
	e := &native{device: newDevice(o.Events), cols: clamp(o.Cols, 1, MaxSize), rows: clamp(o.Rows, 1, MaxSize)}
	e.history.limit = max(o.Scrollback, 0)
	e.reset()
	e.colorsChanged = false
	return e
}

func (e *native) Write(p []byte) (int, error) {
	e.parser.parse(p, e)
	e.packClusters()
	if e.colorsChanged {
		e.colorsChanged = false
		for y := range e.rows {
			e.stamp(e.main.lines[y])
			e.stamp(e.alt.lines[y])
		}
	}
	if !e.held.open {
		e.version++
	}
	return len(p), nil
}

// packClusters leaves no cluster on a screen as an id, which other panes' output
// could push out of the shared table. A packed line holds the text itself.
func (e *native) packClusters() {
	for _, lines := range [...][]*line{e.main.lines, e.alt.lines} {
		for _, l := range lines {
			if l.open && l.clustered {
				l.pack()
			}
		}
	}
}

func (e *native) Size() (cols, rows int) { return e.cols, e.rows }
func (e *native) Version() uint64        { return e.version }
func (e *native) Snapshot() *Snapshot    { return takeSnapshot(e) }

func (e *native) shownLine(y int) *line {
	switch {
	case y < 0 || y >= e.rows:
		return &line{}
	case e.held.open:
		return &e.held.lines[y]
	}
	return e.screen.lines[y]
}

func (e *native) Row(y int) Row           { return e.shownLine(y).row(&e.buffer) }
func (e *native) Recolored(y int) []Cell  { return e.recolor(e.Row(y).Cells, e.cols) }
func (e *native) RowVersion(y int) uint64 { return e.shownLine(y).version }

func (e *native) Lines() (first, top int) {
	if e.held.open {
		return min(e.history.first, e.held.top), e.held.top
	}
	return e.history.first, e.history.end
}

func (e *native) Line(n int) Row {
	if _, top := e.Lines(); n >= top {
		return e.Row(n - top)
	}
	return e.history.row(n, &e.buffer)
}

func (e *native) packedLine(n int) (packed []byte, wrapped bool) {
	if _, top := e.Lines(); n >= top {
		l := e.shownLine(n - top)
		return l.pack(), l.wrapped
	}
	return e.history.at(n)
}

func (e *native) Cursor() Cursor {
	if e.held.open {
		return e.held.cursor
	}
	return e.cursorAt(e.cursor.x, e.cursor.y)
}

func (e *native) SetScrollback(lines int) {
	e.history.limit = max(lines, 0)
	e.history.dropBefore(e.history.end - e.history.limit)
}

func (e *native) ClearScrollback() { e.history = e.history.emptyAt(e.history.end) }

func (e *native) SyncDeadline() (time.Time, bool) { return e.held.deadline, e.held.open }

func (e *native) EndSync() {
	e.held.open, e.synchronized = false, false
	e.version++
}

func (e *native) beginSync() {
	h := &e.held
	if h.open {
		return
	}
	e.packClusters()
	if len(h.lines) != e.rows {
		h.lines = make([]line, e.rows)
	}
	for y, l := range e.screen.lines {
		if h.lines[y].version != l.version {
			h.lines[y].copyFrom(l)
		}
	}
	h.cursor, h.top = e.Cursor(), e.history.end
	h.open, h.deadline = true, time.Now().Add(syncTimeout)
	e.version++
}

// touch returns row y for changing.
func (e *native) touch(y int) *line { return e.stamp(e.screen.lines[y]) }

func (e *native) stamp(l *line) *line {
	e.clock++
	l.version = e.clock
	return l
}

// padded returns lines with blank ones added to fill the screen.
func (e *native) padded(lines []*line) []*line {
	for len(lines) < e.rows {
		lines = append(lines, e.stamp(&line{}))
	}
	return lines
}

// reset is RIS. It keeps the scrollback.
func (e *native) reset() {
	e.device.reset()
	e.EndSync()
	e.main, e.alt = screen{lines: e.padded(nil)}, screen{lines: e.padded(nil)}
	e.screen, e.cursor, e.lastChar = &e.main, cursor{}, 0
	e.clearMargins()
	e.tabs = nil
	e.extendTabs()
}

func (e *native) extendTabs() {
	for x := len(e.tabs); x < e.cols; x++ {
		e.tabs = append(e.tabs, x%8 == 0)
	}
}
