package term

import "slices"

// moveTo puts the cursor at a place on the screen.
func (e *native) moveTo(x, y int) {
	c := &e.cursor
	c.x, c.y, c.pendingWrap = clamp(x, 0, e.cols-1), clamp(y, 0, e.rows-1), false
}

// address is moveTo for a row that the program gave, which origin mode makes relative.
func (e *native) address(x, y int) {
	if e.origin {
		y = min(y+e.top, e.bottom)
	}
	e.moveTo(x, y)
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
	e.moveTo(e.cursor.x, y)
}

// tab moves by n tab stops in the direction of step, which is 1 or -1.
func (e *native) tab(n, step int) {
	x := e.cursor.x
	for n > 0 && x+step >= 0 && x+step < e.cols {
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
	if c.y == e.bottom {
		e.scrollUp(1)
	} else if c.y < e.rows-1 {
		c.y++
	}
}

func (e *native) reverseIndex() {
	if e.cursor.y == e.top {
		e.insertLines(e.top, 1)
	}
	e.moveDown(-1)
}

// scrollUp scrolls the region. What leaves the top of the main screen is kept, also
// when the region ends above the last row: that is how agents print their history.
func (e *native) scrollUp(n int) {
	n = min(n, e.bottom-e.top+1)
	if e.top == 0 {
		e.keep(n)
	}
	e.deleteLines(e.top, n)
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

func (e *native) deleteLines(y, n int) {
	region := e.screen.lines[y : e.bottom+1]
	n = min(n, len(region))
	rotate(region, n)
	e.eraseRows(e.bottom+1-n, e.bottom+1)
}

func (e *native) insertLines(y, n int) {
	region := e.screen.lines[y : e.bottom+1]
	n = min(n, len(region))
	rotate(region, len(region)-n)
	e.eraseRows(y, y+n)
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

func (e *native) setRegion(top, bottom int) {
	if bottom = min(bottom, e.rows-1); top < bottom {
		e.top, e.bottom = top, bottom
		e.address(0, 0)
	}
}

func (e *native) saveCursor() {
	e.cursor.origin = e.origin
	e.screen.saved = e.cursor
}

func (e *native) restoreCursor() {
	saved := e.screen.saved
	e.cursor, e.origin = saved, saved.origin
	e.moveTo(saved.x, saved.y)
	e.cursor.pendingWrap = saved.pendingWrap && saved.x == e.cols-1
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
	e.top, e.bottom = 0, e.rows-1
	row := slices.Repeat([]byte{'E'}, e.cols)
	for y := range e.rows {
		l := e.touch(y)
		l.reset()
		l.packed.addASCII(row, &Style{})
	}
	e.moveTo(0, 0)
}
