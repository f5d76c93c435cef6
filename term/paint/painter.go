package paint

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/charmbracelet/colorprofile"

	"ragtime/term"
)

const (
	beginUpdate = "\x1b[?2026h"
	endUpdate   = "\x1b[?2026l"
	hideCursor  = "\x1b[?25l"
	showCursor  = "\x1b[?25h"
	// Wrapping is off so that nothing written in the last column can scroll the screen.
	startOver = "\x1b[?7l\x1b[r\x1b]8;;\x1b\\\x1b[m\x1b[0 q" + hideCursor + "\x1b[H\x1b[2J"

	minErase = 8 // blanks, from which erasing is shorter than writing spaces
	maxSkip  = 4 // unchanged cells, up to which writing them again is shorter than moving
	maxSpill = 8 // columns that a terminal may take for a cluster that it does not know
	unknown  = -1
)

// Painter remembers what one terminal shows.
type Painter struct {
	palette palette
	ascii   bool

	cols, rows int
	shown      []term.Cell // nil when unknown
	cursor     term.Cursor // X is unknown after a character of doubtful width
	pen        term.Style  // as asked for, before the palette
	out        []byte
}

// NewPainter returns a painter for a terminal with those colours.
func NewPainter(profile colorprofile.Profile) *Painter {
	return &Painter{palette: palette{profile: profile}}
}

// UseASCII is for a terminal that does not read UTF-8. Other characters are drawn as the nearest in ASCII.
func (p *Painter) UseASCII() { p.ascii = true }

// Finish appends what gives the cursor its own colour back, if a program changed it.
func (p *Painter) Finish(dst []byte) []byte {
	p.out = dst
	p.setCursorColor(0)
	return p.out
}

// Invalidate forgets what the terminal shows, so that the next Paint is whole.
func (p *Painter) Invalidate() { p.shown = nil }

// Paint appends the bytes that make the terminal show f; none if it already does.
// All of them must be written before those of the next Paint. A frame of a new
// size is painted whole.
func (p *Painter) Paint(dst []byte, f *Frame) []byte {
	whole := p.shown == nil || p.cols != f.cols || p.rows != f.rows
	if whole {
		p.cols, p.rows, p.shown = f.cols, f.rows, make([]term.Cell, len(f.cells))
		p.cursor, p.pen = term.Cursor{Color: p.cursor.Color}, term.Style{}
		f.damageAll()
	}
	// A change to one row, such as an echo, goes bare: it cannot tear.
	changed := p.narrowDamage(f)
	atomic := changed.Dy() > 1 || whole
	p.out = dst
	if atomic {
		p.write(beginUpdate)
		p.setCursorVisible(false)
	}
	if whole {
		p.write(startOver)
	} else {
		p.scroll(f, changed)
	}
	for y, damage := range f.damage {
		if damage.hi > 0 {
			p.paintRow(y, f.Row(y), damage)
		}
	}
	clear(f.damage)
	p.placeCursor(f.Cursor)
	if atomic {
		p.write(endUpdate)
	}
	dst, p.out = p.out, nil
	return dst
}

func (p *Painter) shownRow(y int) []term.Cell { return p.shown[y*p.cols : (y+1)*p.cols] }

// commonPrefix counts the cells at the start of want that are shown already.
func commonPrefix(want, have []term.Cell) int {
	have = have[:len(want)]
	for x := range want {
		if !want[x].LooksLike(&have[x]) {
			return x
		}
	}
	return len(want)
}

// narrowDamage starts each row's damage at its first change, and returns the bounds of what is left.
func (p *Painter) narrowDamage(f *Frame) (changed image.Rectangle) {
	for y := range f.damage {
		d := &f.damage[y]
		if d.lo += commonPrefix(f.Row(y)[d.lo:d.hi], p.shownRow(y)[d.lo:]); d.lo < d.hi {
			changed = changed.Union(image.Rect(d.lo, y, d.edge, y+1))
		} else {
			*d = span{}
		}
	}
	return changed
}

func (p *Painter) paintRow(y int, want []term.Cell, damage span) {
	have := p.shownRow(y)
	spill := 0 // cells before this column may have been drawn over
	for x := damage.lo; x < max(damage.hi, spill); {
		c := &want[x]
		if x >= spill && c.LooksLike(&have[x]) || c.Width() == 0 {
			x++
			continue
		}
		if x != p.cursor.X || y != p.cursor.Y {
			p.skipTo(x, y, want)
		}
		p.setPen(&c.Style)
		n := blankRun(want[x:])
		if n >= minErase {
			p.erase(n)
		} else {
			n = c.Width()
			spill = max(spill, min(x+p.put(c), p.cols))
		}
		for end := x + n; x < end; x++ {
			have[x] = want[x]
		}
	}
}

func blankRun(cells []term.Cell) int {
	for n := range cells {
		if !cells[n].IsSpace() || cells[n].Style != (term.Style{}) {
			return n
		}
	}
	return len(cells)
}

func (p *Painter) erase(n int) {
	if p.cursor.X+n == p.cols {
		p.write("\x1b[K")
	} else {
		p.csi(n, 'X')
	}
}

// put writes a cell, and returns how many columns the terminal may have taken for
// it if that can be more than its width. Terminals disagree on emoji and clusters,
// so their columns are erased first and the next cell is addressed afresh.
func (p *Painter) put(c *term.Cell) (spill int) {
	start := len(p.out)
	p.out = c.AppendText(p.out)
	text := p.out[start:]
	p.cursor.X += c.Width()
	if p.cursor.X >= p.cols {
		p.cursor.X = unknown
	}
	if len(text) == 1 {
		return 0
	}
	r, size := utf8.DecodeRune(text)
	if p.ascii {
		p.out = append(p.out[:start], nearestASCII(r), ' ')[:start+c.Width()]
		return 0
	}
	if isCJK := r >= 0x2e80 && r <= 0xd7a3; !c.IsCluster() && (isCJK || size < 4 && c.Width() == 1) {
		return 0
	}
	p.cursor.X = unknown
	if c.IsCluster() {
		spill = min(2*utf8.RuneCount(text), maxSpill)
	}
	if c.Width() == 2 {
		p.out = slices.Insert(p.out, start, []byte("\x1b[2X")...)
	}
	return spill
}

// skipTo moves to x, over a few plain cells by writing them again.
func (p *Painter) skipTo(x, y int, row []term.Cell) {
	if from := p.cursor.X; y == p.cursor.Y && from != unknown && from < x && x-from <= maxSkip {
		start := len(p.out)
		for i := from; i < x && row[i].Style == p.pen && row[i].Width() == 1; i++ {
			p.out = row[i].AppendText(p.out)
			p.cursor.X++
		}
		if p.cursor.X != x || len(p.out)-start != x-from {
			p.out, p.cursor.X = p.out[:start], from
		}
	}
	p.moveTo(x, y)
}

func (p *Painter) moveTo(x, y int) {
	switch {
	case y != p.cursor.Y:
		p.csi(y+1, ';')
		p.out = append(strconv.AppendInt(p.out, int64(x+1), 10), 'H')
	case x != p.cursor.X:
		p.csi(x+1, 'G')
	}
	p.cursor.X, p.cursor.Y = x, y
}

func (p *Painter) setPen(s *term.Style) {
	if *s != p.pen {
		p.out = p.palette.reduce(p.pen).AppendChange(p.out, p.palette.reduce(*s))
		p.pen = *s
	}
}

// placeCursor also moves a hidden cursor, since input methods open their window there.
func (p *Painter) placeCursor(c term.Cursor) {
	inside := c.X >= 0 && c.X < p.cols && c.Y >= 0 && c.Y < p.rows
	if inside {
		p.moveTo(c.X, c.Y)
	}
	if c.Shape != p.cursor.Shape {
		p.csi(int(c.Shape), ' ')
		p.write("q")
		p.cursor.Shape = c.Shape
	}
	p.setCursorColor(c.Color)
	p.setCursorVisible(c.Visible && inside)
}

func (p *Painter) setCursorColor(color term.Color) {
	switch color {
	case p.cursor.Color:
	case 0:
		p.write("\x1b]112\a")
	default:
		r, g, b, _ := color.Std().RGBA()
		p.out = fmt.Appendf(p.out, "\x1b]12;rgb:%04x/%04x/%04x\a", r, g, b)
	}
	p.cursor.Color = color
}

func (p *Painter) setCursorVisible(visible bool) {
	switch {
	case visible == p.cursor.Visible:
	case visible:
		p.write(showCursor)
	default:
		p.write(hideCursor)
	}
	p.cursor.Visible = visible
}

func (p *Painter) write(s string) { p.out = append(p.out, s...) }

func (p *Painter) csi(n int, next byte) {
	p.out = append(strconv.AppendInt(append(p.out, "\x1b["...), int64(n), 10), next)
}
