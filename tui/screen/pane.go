package screen

import (
	"image"
	"time"

	"ragtime/term"
	"ragtime/term/paint"
)

// livePane is a Pane and what the frame holds of it.
type livePane struct {
	Pane
	versions []uint64 // of the emulator's row that each row of Rect shows
	damaged  bool
	drawnAt  time.Time
	mouse    term.MouseMode
}

func newLivePane(pane Pane) *livePane {
	return &livePane{Pane: pane, versions: make([]uint64, pane.Rect.Dy()), damaged: true}
}

// draw copies the rows that changed into the frame.
func (p *livePane) draw(f *paint.Frame) {
	p.damaged = false
	p.Source.Read(func(e term.Emulator) {
		_, rows := e.Size()
		cursor := e.Cursor()
		// Another client may have made the pane taller than its place here. Keep the cursor's row in sight.
		skip := max(cursor.Y+1-p.Rect.Dy(), 0)
		for y := range p.versions {
			if y+skip >= rows {
				p.versions[y] = 0
				f.SetRow(p.Rect.Min.X, p.Rect.Min.Y+y, p.Rect.Dx(), nil)
			} else if version := e.RowVersion(y + skip); version != p.versions[y] {
				p.versions[y] = version
				f.SetRow(p.Rect.Min.X, p.Rect.Min.Y+y, p.Rect.Dx(), e.Recolored(y+skip))
			}
		}
		if p.HasKeys {
			at := p.Rect.Min.Add(image.Pt(cursor.X, cursor.Y-skip))
			f.Cursor = term.Cursor{X: at.X, Y: at.Y, Visible: cursor.Visible && at.In(p.Rect), Shape: cursor.Shape, Color: cursor.Color}
			p.mouse = e.Modes().Mouse
		}
	})
}
