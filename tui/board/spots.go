package board

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

// spots is the places of the last Render that answer a click.
type spots []spot

type spot struct {
	area image.Rectangle
	do   func()
}

// add makes a rectangle of cells answer.
func (s *spots) add(x, y, width, height int, do func()) {
	*s = append(*s, spot{image.Rect(x, y, x+width, y+height), do})
}

// click runs what is under the pointer.
func (s spots) click(msg tea.MouseClickMsg) {
	for _, spot := range s {
		if msg.Button == tea.MouseLeft && image.Pt(msg.X, msg.Y).In(spot.area) {
			spot.do()
			return
		}
	}
}
