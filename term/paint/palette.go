package paint

import (
	"github.com/charmbracelet/colorprofile"

	"ragtime/term"
)

const maxCachedColors = 4096

// palette reduces styles to what one terminal can show.
type palette struct {
	profile colorprofile.Profile
	nearest map[term.Color]term.Color
}

// reduce takes the colours as a sign of the terminal's age: one without true colour
// gets plain underlines, and one with 16 colours or none gets no links.
func (p *palette) reduce(s term.Style) term.Style {
	if p.profile == colorprofile.TrueColor {
		return s
	}
	s.Fg, s.Bg, s.UnderlineColor = p.color(s.Fg), p.color(s.Bg), 0
	s.Underline = min(s.Underline, term.SingleUnderline)
	if p.profile != colorprofile.ANSI256 {
		s.Link = 0
	}
	return s
}

func (p *palette) color(c term.Color) term.Color {
	if c == 0 {
		return 0
	}
	nearest, ok := p.nearest[c]
	if !ok {
		if p.nearest == nil || len(p.nearest) == maxCachedColors {
			p.nearest = map[term.Color]term.Color{}
		}
		nearest = term.ColorOf(p.profile.Convert(c.Std()))
		p.nearest[c] = nearest
	}
	return nearest
}
