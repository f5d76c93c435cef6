package term

import "github.com/hinshun/vt10x"

// The bits of vt10x.Glyph.Mode, which vt10x does not export.
const (
	vt10xReverse = 1 << iota
	vt10xUnderline
	vt10xBold
	_ // line drawing, already applied
	vt10xItalic
	vt10xBlink
	vt10xWrap
)

// cellOfVT10x converts a cell. vt10x gives every character one column, so one of
// another width is replaced: drawn, it would push the neighbouring panes about.
func cellOfVT10x(g vt10x.Glyph) Cell {
	c := Cell{glyph: glyph(g.Char)}
	if g.Char > '~' && runeWidth(g.Char) != 1 {
		c.glyph = '?'
	}
	if g.Mode&vt10xReverse != 0 {
		g.FG, g.BG = g.BG, g.FG // vt10x stores them swapped
		c.Style.Attrs |= Reverse
	}
	c.Style.Fg, c.Style.Bg = colorOfVT10x(g.FG), colorOfVT10x(g.BG)
	if g.Mode&vt10xBold != 0 {
		c.Style.Attrs |= Bold
	}
	if g.Mode&vt10xItalic != 0 {
		c.Style.Attrs |= Italic
	}
	if g.Mode&vt10xBlink != 0 {
		c.Style.Attrs |= Blink
	}
	if g.Mode&vt10xUnderline != 0 {
		c.Style.Underline = SingleUnderline
	}
	return c
}

func colorOfVT10x(c vt10x.Color) Color {
	switch {
	case c >= vt10x.DefaultFG:
		return 0
	case c < 256:
		return Indexed(uint8(c))
	}
	return colorRGB | Color(c)
}
