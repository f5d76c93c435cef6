package view

import (
	"image"

	tea "charm.land/bubbletea/v2"
)

// Spots is the places of the last Render that answer a click.
type Spots []spot

type spot struct {
	area image.Rectangle
	do   func()
}

// Add makes a rectangle of cells answer.
func (s *Spots) Add(x, y, width, height int, do func()) {
	*s = append(*s, spot{image.Rect(x, y, x+width, y+height), do})
}

// Click runs what is under the pointer.
func (s Spots) Click(msg tea.MouseClickMsg) {
	for _, spot := range s {
		if msg.Button == tea.MouseLeft && image.Pt(msg.X, msg.Y).In(spot.area) {
			spot.do()
			return
		}
	}
}
