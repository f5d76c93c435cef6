package paint

import "github.com/charmbracelet/colorprofile"

// Painter remembers what one terminal shows.
type Painter struct{}

// NewPainter returns a painter for a terminal with those colours.
func NewPainter(profile colorprofile.Profile) *Painter { return &Painter{} }

// Paint appends the bytes that make the terminal show f; none if it already does.
// All of them must be written before those of the next Paint. A frame of a new
// size is painted whole.
func (p *Painter) Paint(dst []byte, f *Frame) []byte { panic("lands next") }

// Invalidate forgets what the terminal shows, so that the next Paint is whole.
func (p *Painter) Invalidate() {}
