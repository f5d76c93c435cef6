package term

import "slices"

// spot is a place in the history: a line's number and a column.
type spot struct{ line, x int }

func (e *native) Resize(cols, rows int) {
	cols, rows = clamp(cols, 1, MaxSize), clamp(rows, 1, MaxSize)
	if cols == e.cols && rows == e.rows {
		return
	}
	e.EndSync()
	oldCols := e.cols
	e.cols, e.rows = cols, rows
	e.clearMargins()
	e.extendTabs()

	c := &e.cursor
	if e.screen == &e.alt {
		gone := max(c.y+1-rows, 0)
		e.alt.lines = e.alt.lines[gone:]
		e.moveTo(c.x, c.y-gone)
		c = &e.mainCursor
	}
	// Programs on the alternate screen redraw, so it is only cut to size.
	e.alt.lines = e.padded(e.alt.lines[:min(rows, len(e.alt.lines))])
	for _, l := range e.alt.lines {
		e.stamp(l).truncate(cols)
	}

	saved := &e.main.saved
	savedHere := saved.x == c.x && saved.y == c.y
	if e.screen == &e.main {
		e.cutLiveFrame()
	}
	e.resizeMain(c, oldCols)
	if savedHere {
		saved.x, saved.y, saved.pendingWrap = c.x, c.y, c.pendingWrap
	}
	e.packClusters()
}

// cutLiveFrame cuts to size the rows around the cursor that a program such as fzf keeps going back over.
// It will draw them again, and finds their top by counting rows: rewrapped, they would leave an old frame behind.
func (e *native) cutLiveFrame() {
	lines := e.main.lines
	inFrame := func(y int) bool {
		return y >= 0 && y < len(lines) && lines[y].revisited && !lines[y].wrapped && (y == 0 || !lines[y-1].wrapped)
	}
	for _, step := range [...]int{-1, 1} {
		for y := e.cursor.y; inFrame(y); y += step {
			lines[y].truncate(e.cols)
		}
	}
}

// resizeMain moves the screen into the history, wraps that anew, and takes a screen back.
func (e *native) resizeMain(c *cursor, oldCols int) {
	h := &e.history
	top, at := spot{h.end, 0}, spot{h.end + c.y, c.x}
	if c.pendingWrap {
		at.x++
	}
	used := max(usedRows(e.main.lines), c.y+1)
	wasFull := used == len(e.main.lines)
	for _, l := range e.main.lines[:used] {
		h.add(l.pack(), l.wrapped)
	}
	if e.cols != oldCols {
		*h = rewrap(h, e.cols, &top, &at)
	}

	// A full screen stays full, from the scrollback; a cleared one stays clear.
	if wasFull || h.end-top.line > e.rows {
		top.line = h.end - e.rows
	}
	top.line = clamp(top.line, h.first, at.line)
	var lines []*line
	for n := top.line; n < min(h.end, top.line+e.rows); n++ {
		packed, wrapped := h.at(n)
		l := &line{packed: packer{data: slices.Clone(packed)}, wrapped: wrapped}
		l.edit(0) // only the cells tell its width
		lines = append(lines, e.stamp(l))
	}
	e.main.lines = e.padded(lines)
	h.dropFrom(top.line)
	c.x, c.y, c.pendingWrap = min(at.x, e.cols-1), at.line-top.line, at.x == e.cols
}

// rewrap returns the lines of old wrapped at cols, and moves the spots with their text.
func rewrap(old *history, cols int, spots ...*spot) history {
	w := rewrapper{out: old.emptyAt(old.first), cols: cols}
	moved := make([]spot, len(spots))
	for n := old.first; n < old.end; n++ {
		packed, wrapped := old.at(n)
		fits := !wrapped && w.line.width == 0 && len(packed) <= cols
		width := MaxSize
		if !wrapped && !fits {
			width = keptWidth(packed, max(cols-w.line.width, 0))
		}
		for i, s := range spots {
			if s.line == n {
				cells := unpack(nil, packed)
				moved[i] = w.after(cells[:min(width, len(cells))], s.x)
			}
		}
		if fits {
			w.out.add(packed, false)
			continue
		}
		w.add(packed, width)
		if !wrapped || n == old.end-1 {
			w.endLine(false)
		}
	}
	for i, s := range spots {
		*s = moved[i]
	}
	return w.out
}

// keptWidth is a line's width without the erased cells at its end that do not fit in room.
// Spaces go too, but for one that may be the end of a prompt.
func keptWidth(packed []byte, room int) int {
	var all, written, text int
	for r := (pieces{rest: packed}); r.next(); {
		if all += r.width; !r.unwritten() {
			written = all
		}
		if blanks := r.blanksAtEnd(); blanks < len(r.text) {
			text = all - blanks
		}
	}
	return clamp(room, min(text+1, written), all)
}

type rewrapper struct {
	out  history
	line packer
	cols int
}

// add takes the first width columns of a packed line.
func (w *rewrapper) add(packed []byte, width int) {
	for r := (pieces{rest: packed}); width > 0 && r.next(); {
		left := min(r.width, width)
		switch width -= left; {
		case r.isRun():
			for left > 0 {
				w.makeRoom(1)
				n := min(left, w.cols-w.line.width)
				w.line.addPacked(r.cut(n), n, &r.style)
				left -= n
			}
		case r.width > w.cols:
			w.makeRoom(1)
			w.line.add('?', &r.style)
		default:
			w.makeRoom(r.width)
			w.line.addPacked(r.packed, r.width, &r.style)
		}
	}
}

func (w *rewrapper) makeRoom(width int) {
	if w.line.width+width > w.cols {
		w.endLine(true)
	}
}

// after says where column x of cells will be, once they are added.
func (w *rewrapper) after(cells []Cell, x int) spot {
	s := spot{w.out.end, w.line.width}
	for i, c := range cells {
		width := min(c.Width(), w.cols)
		if s.x+width > w.cols {
			s = spot{s.line + 1, 0}
		}
		if i == x {
			return s
		}
		s.x += width
	}
	if beyond := x - len(cells); beyond > 0 {
		s.x = max(s.x, min(s.x+beyond, w.cols-1))
	}
	return s
}

func (w *rewrapper) endLine(wrapped bool) {
	w.out.add(w.line.data, wrapped)
	w.line.reset()
}
