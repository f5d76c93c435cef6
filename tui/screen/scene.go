package screen

import (
	"image"

	"charm.land/lipgloss/v2"

	"ragtime/term"
	"ragtime/term/paint"
)

// Scene is everything on one client's screen, from back to front. It is not changed once shown.
type Scene struct {
	Size  image.Point
	Under []Layer
	Panes []Pane
	Over  []Layer
	// Cursor is shown unless a pane has the keys.
	Cursor term.Cursor
	// Mouse is the least that the terminal reports. The pane that has the keys may ask for more.
	Mouse term.MouseMode
}

// Layer is a block of finished cells. What Rows leaves of Rect is blank.
type Layer struct {
	Rect image.Rectangle
	Rows [][]term.Cell
	// Shade makes what is behind Rect faint, in place of covering it.
	Shade bool
	// Live, in a layer over the panes, fills Rect in place of Rows. HasKeys is as in Pane.
	Live    Source
	HasKeys bool
}

// Text returns a layer of styled text, such as Lip Gloss renders.
func Text(rect image.Rectangle, styled string) Layer {
	return Layer{Rect: rect, Rows: term.ParseStyled(styled)}
}

func (l Layer) draw(f *paint.Frame) {
	if l.Live != nil {
		newLivePane(Pane{l.Live, l.Rect, l.HasKeys}).draw(f) // whole, since the layers under it have just covered it
		return
	}
	if l.Shade {
		f.Restyle(l.Rect, func(s term.Style) term.Style {
			s.Attrs = s.Attrs&^term.Bold | term.Dim
			return s
		})
		return
	}
	for y := range l.Rect.Dy() {
		var cells []term.Cell
		if y < len(l.Rows) {
			cells = l.Rows[y]
		}
		f.SetRow(l.Rect.Min.X, l.Rect.Min.Y+y, l.Rect.Dx(), cells)
	}
}

// Source is a live terminal.
type Source interface {
	// Read calls read with the emulator locked.
	Read(read func(term.Emulator))
}

// Pane is the place of a Source, whose cells are read again each time it is damaged.
type Pane struct {
	Source  Source
	Rect    image.Rectangle
	HasKeys bool
}

// Pen is the cell style that a Lip Gloss style draws in.
func Pen(style lipgloss.Style) term.Style { return term.ParseStyled(style.Render("x"))[0][0].Style }
