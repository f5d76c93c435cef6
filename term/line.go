package term

import "slices"

// line is a row of the screen. Most output only ever adds to the end of a row and
// then scrolls it away, so a line stays packed, as the scrollback will store it,
// until something edits it in place. Then it is opened into cells.
//
// In both forms it ends at the last column touched, and a wide cell is always
// followed by its tail.
type line struct {
	packed  packer
	cells   []Cell
	open    bool
	wrapped bool
	version uint64
	// revisited marks a line that the cursor has gone back up over; see native.cutLiveFrame.
	revisited bool
	// clustered marks an open line that may hold the id of a cluster; see native.packClusters.
	clustered bool
}

func (l *line) reset() {
	l.packed.reset()
	l.open, l.wrapped, l.revisited = false, false, false
}

func (l *line) width() int {
	if l.open {
		return len(l.cells)
	}
	return l.packed.width
}

// canAppend readies the packed form to take text at column x, if it can.
func (l *line) canAppend(x int) bool {
	if l.open || x < l.packed.width {
		return false
	}
	l.packed.padTo(x)
	return true
}

// edit opens the line and returns its cells, of which there are at least n.
func (l *line) edit(n int) []Cell {
	if !l.open {
		l.cells, l.open = unpack(l.cells[:0], l.packed.data), true
		l.clustered = slices.ContainsFunc(l.cells, Cell.IsCluster)
	}
	if have := len(l.cells); n > have {
		l.cells = slices.Grow(l.cells, n-have)[:n]
		clear(l.cells[have:])
	}
	return l.cells
}

// overwrite returns the cells from lo up to hi, for the caller to replace them all.
func (l *line) overwrite(lo, hi int) []Cell {
	cells := l.edit(hi)
	splitWide(cells, lo)
	splitWide(cells, hi)
	return cells[lo:hi]
}

// splitWide blanks a wide character that lies across the left edge of column x.
func splitWide(cells []Cell, x int) {
	if x < len(cells) && cells[x].glyph == glyphTail {
		cells[x-1].glyph, cells[x].glyph = 0, 0
	}
}

func (l *line) erase(lo, hi int, bg Color) {
	switch {
	case lo >= hi:
	case bg != 0 || hi < l.width():
		blank(l.overwrite(lo, hi), bg)
	default:
		l.truncate(lo)
	}
}

func (l *line) truncate(width int) {
	switch {
	case width == 0:
		l.packed.reset()
		l.open = false
	case width < l.width():
		splitWide(l.edit(0), width)
		l.cells = l.cells[:width]
	}
}

// shift moves the cells from lo up to hi right by n, or left if n is negative. Those pushed out are lost.
func (l *line) shift(lo, hi, n int, bg Color) {
	cells := l.overwrite(lo, hi)
	if n = clamp(n, -len(cells), len(cells)); n > 0 {
		splitWide(cells, len(cells)-n)
		copy(cells[n:], cells)
		blank(cells[:n], bg)
	} else {
		splitWide(cells, -n)
		blank(cells[copy(cells, cells[-n:]):], bg)
	}
}

// take moves the cells from lo up to hi here from another line, whose own must then be replaced.
func (l *line) take(from *line, lo, hi int) {
	copy(l.overwrite(lo, hi), from.overwrite(lo, hi))
	l.clustered = l.clustered || from.clustered
}

func blank(cells []Cell, bg Color) {
	for i := range cells {
		cells[i] = Cell{Style: Style{Bg: bg}}
	}
}

// pack returns the packed form, and leaves the line in it.
func (l *line) pack() []byte {
	if l.open {
		n := len(l.cells)
		for n > 0 && l.cells[n-1] == (Cell{}) {
			n--
		}
		l.packed.reset()
		l.packed.addCells(l.cells[:n])
		l.open = false
	}
	return l.packed.data
}

// row returns the line for a reader, using buffer if it is packed.
func (l *line) row(buffer *[]Cell) Row {
	if l.open {
		return Row{l.cells, l.wrapped, l.version}
	}
	*buffer = unpack((*buffer)[:0], l.packed.data)
	return Row{*buffer, l.wrapped, l.version}
}

func (l *line) copyFrom(src *line) {
	data, cells := l.packed.data[:0], l.cells[:0]
	if src.open {
		cells = append(cells, src.cells...)
	} else {
		data = append(data, src.packed.data...)
	}
	*l = *src
	l.packed.data, l.cells = data, cells
}
