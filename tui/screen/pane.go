package screen

import (
	"image"
	"slices"
	"time"

	"ragtime/term"
	"ragtime/term/paint"
)

// livePane is a Pane and what the frame holds of it.
type livePane struct {
	Pane
	rows    []drawnRow // of Rect
	damaged bool
	drawnAt time.Time
	mouse   term.MouseMode
}

func newLivePane(pane Pane) *livePane {
	return &livePane{Pane: pane, rows: slices.Repeat([]drawnRow{{used: pane.Rect.Dx()}}, pane.Rect.Dy()), damaged: true}
}

// drawnRow is the emulator's row that a row of the frame shows.
type drawnRow struct {
	version uint64
	used    int // columns, after which it is blank
}

// draw copies the rows that changed into the frame.
func (p *livePane) draw(f *paint.Frame) {
	p.damaged = false
	p.Source.Read(func(e term.Emulator) {
		cursor := e.Cursor()
		// Another client may have made the pane taller than its place here. Keep the cursor's row in sight.
		skip := max(cursor.Y+1-p.Rect.Dy(), 0)
		for y, drawn := range p.rows {
			if version := e.RowVersion(y + skip); version != drawn.version || version == 0 {
				cells := e.Recolored(y + skip)
				f.ReplaceRow(p.Rect.Min.X, p.Rect.Min.Y+y, p.Rect.Dx(), cells, drawn.used)
				p.rows[y] = drawnRow{version, len(cells)}
			}
		}
		if p.HasKeys {
			at := p.Rect.Min.Add(image.Pt(cursor.X, cursor.Y-skip))
			f.Cursor = term.Cursor{X: at.X, Y: at.Y, Visible: cursor.Visible && at.In(p.Rect), Shape: cursor.Shape, Color: cursor.Color}
			p.mouse = e.Modes().Mouse
		}
	})
}
