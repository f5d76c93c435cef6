package paint

import (
	"image"
	"strconv"

	"ragtime/term"
)

const (
	minScrollRows = 4
	maxGuesses    = 3
)

// scroll has the terminal move its rows if most of what changed has only moved, so
// that a line of output costs a line rather than a pane over a slow link. Terminals
// move whole rows, so what lies beside the pane is painted again: it pays only when
// the pane is most of the width.
func (p *Painter) scroll(f *Frame, changed image.Rectangle) {
	if changed.Dy() < minScrollRows || changed.Dx() < p.cols*3/5 {
		return
	}
	up := p.findShift(f, changed)
	if up == 0 {
		return
	}
	top, bottom := changed.Min.Y, changed.Max.Y
	p.setPen(&term.Style{})
	p.csi(top+1, ';')
	p.out = append(strconv.AppendInt(p.out, int64(bottom), 10), 'r')
	p.csi(top+1, 'H')
	region := p.shown[top*p.cols : bottom*p.cols]
	if up > 0 {
		p.csi(up, 'M')
		clear(region[copy(region, region[up*p.cols:]):])
	} else {
		p.csi(-up, 'L')
		copy(region[-up*p.cols:], region)
		clear(region[:-up*p.cols])
	}
	p.write("\x1b[r")
	p.cursor.X, p.cursor.Y = 0, 0
	for y := top; y < bottom; y++ {
		f.touch(y, 0, p.cols)
	}
}

// findShift returns how many rows the content of r has moved up, down if negative,
// or 0. It guesses from where the middle row was, and checks with the others.
func (p *Painter) findShift(f *Frame, r image.Rectangle) int {
	middle, guesses := (r.Min.Y+r.Max.Y)/2, 0
	for n := 1; n <= r.Dy()/2; n++ {
		for _, up := range [...]int{n, -n} {
			if !p.moved(f, r, middle, up) {
				continue
			}
			saved := 0
			for y := r.Min.Y; y < r.Max.Y; y++ {
				if p.moved(f, r, y, up) && f.damage[y].hi > 0 {
					saved++
				}
			}
			if 2*saved >= r.Dy() {
				return up
			}
			if guesses++; guesses == maxGuesses {
				return 0
			}
		}
	}
	return 0
}

// moved reports whether row y, within r, is what the terminal shows at y+up.
func (p *Painter) moved(f *Frame, r image.Rectangle, y, up int) bool {
	if y+up < r.Min.Y || y+up >= r.Max.Y {
		return false
	}
	return commonPrefix(f.Row(y)[r.Min.X:r.Max.X], p.shownRow(y + up)[r.Min.X:]) == r.Dx()
}
