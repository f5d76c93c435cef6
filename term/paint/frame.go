// Package paint composes cells into a frame, and turns the difference between two
// frames into bytes for the user's terminal.
package paint

import (
	"image"
	"slices"

	"ragtime/term"
)

// Frame is what one client should see. It keeps its content between paints: draw
// only what changed. Drawing is clipped, and never leaves half a wide character.
type Frame struct {
	Cursor term.Cursor

	cols, rows int
	cells      []term.Cell
	damage     []span // for each row, the columns drawn since the last paint
}

// span is the columns from lo up to hi. The zero span is empty.
// The area that was drawn in goes on to edge, but is known to be as it was from hi.
type span struct{ lo, hi, edge int }

// NewFrame returns a blank frame.
func NewFrame(cols, rows int) *Frame {
	cols, rows = max(cols, 1), max(rows, 1)
	f := &Frame{cols: cols, rows: rows, cells: make([]term.Cell, cols*rows), damage: make([]span, rows)}
	f.damageAll()
	return f
}

// Bounds is the whole frame.
func (f *Frame) Bounds() image.Rectangle { return image.Rect(0, 0, f.cols, f.rows) }

// Row returns row y, for reading only.
func (f *Frame) Row(y int) []term.Cell { return f.cells[y*f.cols : (y+1)*f.cols] }

// SetRow draws cells in width columns from (x, y), cut or padded with blanks to fit.
func (f *Frame) SetRow(x, y, width int, cells []term.Cell) {
	if x < 0 {
		cells, width, x = cells[min(-x, len(cells)):], width+x, 0
	}
	end := min(x+width, f.cols)
	if y < 0 || y >= f.rows || end <= x {
		return
	}
	row := f.Row(y)[x:end]
	clear(row[copy(row, cells):])
	f.drew(y, x, end)
}

// ReplaceRow is SetRow for a place that is known to be blank after its first used columns.
// Most lines are far shorter than their pane, and this spares drawing and comparing the rest.
func (f *Frame) ReplaceRow(x, y, width int, cells []term.Cell, used int) {
	f.SetRow(x, y, min(width, max(used, len(cells))), cells)
	if y >= 0 && y < f.rows {
		f.damage[y].edge = max(f.damage[y].edge, min(x+width, f.cols))
	}
}

// Fill sets every cell of r to c, which must not be wide.
func (f *Frame) Fill(r image.Rectangle, c term.Cell) {
	r = r.Intersect(f.Bounds())
	cells := slices.Repeat([]term.Cell{c}, r.Dx())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		f.SetRow(r.Min.X, y, r.Dx(), cells)
	}
}

// Restyle changes the style of every cell of r, as for a selection or a backdrop.
func (f *Frame) Restyle(r image.Rectangle, change func(term.Style) term.Style) {
	r = r.Intersect(f.Bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := f.Row(y)
		for x := r.Min.X; x < r.Max.X; x++ {
			row[x].Style = change(row[x].Style)
		}
		f.touch(y, r.Min.X, r.Max.X)
	}
}

// drew blanks the halves of wide characters that drawing from lo to hi cut apart.
func (f *Frame) drew(y, lo, hi int) {
	row := f.Row(y)
	blank := func(x int) {
		row[x] = term.Cell{Style: row[x].Style}
		f.touch(y, x, x+1)
	}
	for _, edge := range [...]int{lo, hi} {
		if edge > 0 && row[edge-1].Width() == 2 {
			blank(edge - 1)
		}
		if edge < f.cols && row[edge].Width() == 0 {
			blank(edge)
		}
	}
	f.touch(y, lo, hi)
}

func (f *Frame) touch(y, lo, hi int) {
	d := &f.damage[y]
	if d.hi > 0 {
		lo = min(lo, d.lo)
	}
	*d = span{lo, max(hi, d.hi), max(hi, d.edge)}
}

func (f *Frame) damageAll() {
	for y := range f.damage {
		f.damage[y] = span{0, f.cols, f.cols}
	}
}
