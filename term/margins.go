package term

// The margins bound a region that scrolls, wraps and is edited by itself. Most programs set only the
// top and bottom ones, and then whole lines move. Side margins make it cells.

func (e *native) clearMargins() { e.top, e.bottom, e.left, e.right = 0, e.rows-1, 0, e.cols-1 }

// setRegion is DECSTBM.
func (e *native) setRegion(top, bottom int) {
	if bottom = min(bottom, e.rows-1); top < bottom {
		e.top, e.bottom = top, bottom
		e.address(0, 0)
	}
}

// setSides is DECSLRM.
func (e *native) setSides(left, right int) {
	if right = min(right, e.cols-1); left < right {
		e.left, e.right = left, right
		e.address(0, 0)
	}
}

func (e *native) fullWidth() bool    { return e.left == 0 && e.right == e.cols-1 }
func (e *native) betweenSides() bool { return e.cursor.x >= e.left && e.cursor.x <= e.right }

// firstColumn and lastColumn are how far the cursor can go. A margin holds it only from the inside.
func (e *native) firstColumn() int {
	if e.cursor.x < e.left {
		return 0
	}
	return e.left
}

func (e *native) lastColumn() int {
	if e.cursor.x > e.right {
		return e.cols - 1
	}
	return e.right
}

// scroll moves the region's rows from y down, by n: up, or down if n is negative.
func (e *native) scroll(y, n int) {
	region := e.screen.lines[y : e.bottom+1]
	n = clamp(n, -len(region), len(region))
	switch {
	case !e.fullWidth():
		e.scrollCells(region, n)
	case n > 0:
		rotate(region, n)
		e.eraseRows(e.bottom+1-n, e.bottom+1)
	default:
		rotate(region, len(region)+n)
		e.eraseRows(y, y-n)
	}
}

func (e *native) scrollCells(region []*line, n int) {
	for y := range region {
		if n < 0 {
			y = len(region) - 1 - y
		}
		if l := e.stamp(region[y]); y+n >= 0 && y+n < len(region) {
			l.take(region[y+n], e.left, e.right+1)
		} else {
			l.erase(e.left, e.right+1, e.cursor.pen.Bg)
		}
	}
}

// scrollUp scrolls the region. What leaves the top of the main screen is kept, also
// when the region ends above the last row: that is how agents print their history.
func (e *native) scrollUp(n int) {
	if e.top == 0 && e.fullWidth() {
		e.keep(min(n, e.bottom+1))
	}
	e.scroll(e.top, n)
}

// scrollAtCursor is DL, or IL if n is negative.
func (e *native) scrollAtCursor(n int) {
	if y := e.cursor.y; y >= e.top && y <= e.bottom && e.betweenSides() {
		e.scroll(y, n)
		e.moveTo(e.left, y)
	}
}

// shiftAtCursor is ICH, or DCH if n is negative.
func (e *native) shiftAtCursor(n int) {
	if c := &e.cursor; e.betweenSides() {
		e.touch(c.y).shift(c.x, e.right+1, n, c.pen.Bg)
		c.pendingWrap = false
	}
}
