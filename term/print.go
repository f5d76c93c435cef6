package term

import (
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/clipperhouse/uax29/v2/graphemes"
)

const (
	maxClusterBytes = 64
	zeroWidthJoiner = 0x200d
)

// lineDrawing is the DEC special graphics set, from '_' to '~'.
var lineDrawing = [...]rune{
	' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼',
	'⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (e *native) ascii(run []byte) {
	c := &e.cursor
	if c.graphics[c.shift] || e.insert || !e.autowrap {
		e.asciiOneByOne(run)
		return
	}
	e.lastChar = rune(run[len(run)-1])
	for len(run) > 0 {
		if c.pendingWrap {
			e.wrap()
		}
		n := min(len(run), e.lastColumn()+1-c.x)
		if l := e.touch(c.y); l.canAppend(c.x) {
			l.packed.addASCII(run[:n], &c.pen)
		} else {
			setASCII(l.overwrite(c.x, c.x+n), run[:n], &c.pen)
		}
		e.advance(n)
		run = run[n:]
	}
}

func (e *native) asciiOneByOne(run []byte) {
	for _, b := range run {
		e.lastChar = rune(b)
		if e.cursor.graphics[e.cursor.shift] && b >= '_' {
			e.lastChar = lineDrawing[b-'_']
		}
		e.put(glyph(e.lastChar), &e.cursor.pen, e.insert)
	}
}

func (e *native) char(r rune) {
	width := runeWidth(r)
	joined := (width == 0 || e.lastChar == zeroWidthJoiner || isClusterPart(r)) && e.join(r)
	e.lastChar = r
	if joined || width == 0 {
		return
	}
	g := glyph(r)
	if width == 2 {
		g |= glyphWide
	}
	e.put(g, &e.cursor.pen, e.insert)
}

// runeWidth agrees with wcwidth, which programs lay out their text by: a spacing
// mark, such as a Devanagari vowel sign, has a column of its own.
func runeWidth(r rune) int {
	switch {
	case r < 0x300 || r >= 0x370 && r < 0x483: // Latin, Greek and Cyrillic
		return 1
	case r >= 0x2500 && r < 0x25a0: // box drawing and blocks
		return 1
	case r >= 0x4e00 && r < 0xa000: // CJK ideographs
		return 2
	}
	width := displaywidth.Rune(r)
	if width == 0 && unicode.Is(unicode.Mc, r) {
		return 1
	}
	return width
}

// isClusterPart reports whether r has a width alone but may join what is before it:
// a regional indicator, a skin tone, or a Hangul vowel or final consonant.
func isClusterPart(r rune) bool {
	return r >= 0x1160 && (r <= 0x11ff || r >= 0x1f1e6 && r <= 0x1f1ff || isSkinTone(r))
}

func isSkinTone(r rune) bool { return r >= 0x1f3fb && r <= 0x1f3ff }

// join adds r to the character before the cursor, if the two make one cluster.
func (e *native) join(r rune) bool {
	c := &e.cursor
	x := c.x - 1
	if c.pendingWrap {
		x++
	}
	l := e.screen.lines[c.y]
	if x < 0 || x >= l.width() {
		return false
	}
	cells := l.edit(0)
	if cells[x].glyph == glyphTail {
		x--
	}
	before := cells[x]
	if before.glyph == 0 {
		return false
	}
	var buf [maxClusterBytes + utf8.UTFMax]byte
	text := utf8.AppendRune(before.AppendText(buf[:0]), r)
	if len(text) > maxClusterBytes || len(graphemes.FromBytes(text).First()) < len(text) {
		return false
	}
	// A variation selector or a skin tone can widen the cell, so it is put again.
	g := glyphCluster | glyph(clusters.intern(text)) | before.glyph&glyphWide
	if (displaywidth.Bytes(text) > 1 || isSkinTone(r)) && e.cols > 1 {
		g |= glyphWide
	}
	c.x, c.pendingWrap = x, false
	e.put(g, &before.Style, false)
	return true
}

// put writes one character at the cursor, and moves past it.
func (e *native) put(g glyph, style *Style, insert bool) {
	c := &e.cursor
	width := Cell{glyph: g}.Width()
	if width > e.cols {
		return
	}
	if end := e.lastColumn() + 1; c.pendingWrap || c.x+width > end {
		switch {
		case !e.autowrap:
			c.x = end - width
		case c.pendingWrap:
			e.wrap()
		default:
			e.touch(c.y).erase(c.x, end, 0)
			e.wrap()
		}
	}
	l := e.touch(c.y)
	if insert {
		l.shift(c.x, e.lastColumn()+1, width, 0)
	}
	if l.canAppend(c.x) {
		l.packed.add(g, style)
	} else {
		cells := l.overwrite(c.x, c.x+width)
		cells[width-1] = Cell{glyphTail, *style}
		cells[0] = Cell{g, *style}
		l.clustered = l.clustered || cells[0].IsCluster()
	}
	e.advance(width)
}

func (e *native) advance(n int) {
	c, last := &e.cursor, e.lastColumn()
	if c.x += n; c.x > last {
		c.x, c.pendingWrap = last, true
	}
}

func (e *native) wrap() {
	e.touch(e.cursor.y).wrapped = e.fullWidth()
	e.cursor.x = e.left
	e.index()
}

// repeat is REP. It stops after a row's worth, so a few bytes cannot cost much.
func (e *native) repeat(n int) {
	r := e.lastChar
	if r == 0 || runeWidth(r) == 0 {
		return
	}
	for range min(n, e.cols) {
		e.char(r)
	}
}
