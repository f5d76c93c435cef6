package term

import "slices"

// moveTo puts the cursor at a place on the screen.
func (e *native) moveTo(x, y int) {
	c := &e.cursor
	c.x, c.y, c.pendingWrap = clamp(x, 0, e.cols-1), clamp(y, 0, e.rows-1), false
}

// address is moveTo for a place that the program gave, which origin mode makes relative to the margins.
func (e *native) address(x, y int) {
	if e.origin {
		x, y = min(x+e.left, e.right), min(y+e.top, e.bottom)
	}
	e.moveTo(x, y)
}

// addressed is the cursor's place as address takes it.
func (e *native) addressed() (x, y int) {
	if e.origin {
		return max(e.cursor.x-e.left, 0), max(e.cursor.y-e.top, 0)
	}
	return e.cursor.x, e.cursor.y
}

func (e *native) carriageReturn() { e.cursor.x, e.cursor.pendingWrap = e.firstColumn(), false }

// moveLeft moves by n columns. Reverse wrap goes on at the end of the row above: in mode 45 if that
// row wrapped, and in mode 1045 always, from the top of the region to its bottom too.
func (e *native) moveLeft(n int) {
	x, y, first := e.cursor.x, e.cursor.y, e.firstColumn()
	wraps := e.autowrap && (e.reverseWrap || e.reverseWrapAnywhere)
	if wraps && e.cursor.pendingWrap {
		n--
	}
	for wraps && n > x-first {
		above := y - 1
		if e.reverseWrapAnywhere && y == e.top {
			above = e.bottom
		}
		if above < 0 || !e.reverseWrapAnywhere && !e.screen.lines[above].wrapped {
			break
		}
		n, x, y, first = n-(x-first+1), e.right, above, e.left
	}
	e.moveTo(max(x-n, first), y)
}

// moveDown moves by n rows, up if negative, and stops at the scroll region's edge.
func (e *native) moveDown(n int) {
	y := e.cursor.y + n
	if e.cursor.y >= e.top {
		y = max(y, e.top)
	}
	if e.cursor.y <= e.bottom {
		y = min(y, e.bottom)
	}
	// An empty row that the cursor leaves is under the frame, and is where the shell's prompt will come.
	for above := max(y, 0); n < 0 && above <= e.cursor.y; above++ {
		l := e.screen.lines[above]
		l.revisited = above < e.cursor.y || l.width() > 0
	}
	e.moveTo(e.cursor.x, y)
}

// tab moves by n tab stops in the direction of step, which is 1 or -1.
func (e *native) tab(n, step int) {
	x := e.cursor.x
	for n > 0 && x+step >= 0 && x+step <= e.lastColumn() {
		if x += step; e.tabs[x] {
			n--
		}
	}
	if x != e.cursor.x {
		e.moveTo(x, e.cursor.y)
	}
}

func (e *native) index() {
	c := &e.cursor
	c.pendingWrap = false
	if c.y != e.bottom {
		c.y = min(c.y+1, e.rows-1)
	} else if e.betweenSides() {
		e.scrollUp(1)
	}
}

func (e *native) reverseIndex() {
	if e.cursor.y == e.top && e.betweenSides() {
		e.scroll(e.top, -1)
	}
	e.moveDown(-1)
}

// keep adds the first n rows to the scrollback.
func (e *native) keep(n int) {
	if e.screen != &e.main {
		return
	}
	for _, l := range e.main.lines[:n] {
		e.history.push(l.pack(), l.wrapped)
	}
}

// rotate moves the first n lines to the end.
func rotate(lines []*line, n int) {
	if n == 1 {
		first := lines[0]
		lines[copy(lines, lines[1:])] = first
		return
	}
	slices.Reverse(lines[:n])
	slices.Reverse(lines[n:])
	slices.Reverse(lines)
}

func (e *native) eraseRows(lo, hi int) {
	for y := lo; y < hi; y++ {
		l := e.touch(y)
		l.reset()
		if bg := e.cursor.pen.Bg; bg != 0 {
			l.erase(0, e.cols, bg)
		}
	}
}

func (e *native) eraseInLine(mode int) {
	c := &e.cursor
	switch {
	case mode == 0 && !c.pendingWrap:
		l := e.touch(c.y)
		l.erase(c.x, e.cols, c.pen.Bg)
		l.wrapped = false
	case mode == 1:
		e.touch(c.y).erase(0, c.x+1, c.pen.Bg)
	case mode == 2:
		e.eraseRows(c.y, c.y+1)
	}
}

func (e *native) eraseInDisplay(mode int) {
	switch mode {
	case 0:
		e.eraseInLine(0)
		e.eraseRows(e.cursor.y+1, e.rows)
	case 1:
		e.eraseRows(0, e.cursor.y)
		e.eraseInLine(1)
	case 2:
		e.keep(usedRows(e.screen.lines))
		e.eraseRows(0, e.rows)
	case 3:
		e.ClearScrollback()
	}
}

// usedRows counts the lines down to the last that has anything in it.
func usedRows(lines []*line) int {
	n := len(lines)
	for n > 0 && len(lines[n-1].pack()) == 0 {
		n--
	}
	return n
}

func (e *native) saveCursor() {
	e.cursor.origin = e.origin
	e.screen.saved = e.cursor
}

func (e *native) restoreCursor() {
	saved := e.screen.saved
	e.cursor, e.origin = saved, saved.origin
	e.moveTo(saved.x, saved.y)
	e.cursor.pendingWrap = saved.pendingWrap && saved.x == e.lastColumn()
}

// switchScreen carries out mode 47, 1047 or 1049.
func (e *native) switchScreen(mode int, toAlt bool) {
	switch {
	case toAlt == (e.screen == &e.alt):
	case toAlt:
		if mode == 1049 {
			e.saveCursor()
		}
		e.screen, e.mainCursor = &e.alt, e.cursor
		e.eraseRows(0, e.rows)
	default:
		e.screen = &e.main
		if mode == 1049 {
			e.restoreCursor()
		}
	}
}

// alignmentTest is DECALN, which fills the screen with E.
func (e *native) alignmentTest() {
	e.clearMargins()
	row := slices.Repeat([]byte{'E'}, e.cols)
	for y := range e.rows {
		l := e.touch(y)
		l.reset()
		l.packed.addASCII(row, &Style{})
	}
	e.moveTo(0, 0)
}
