package main

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"ragtime/term"
)

// scheme is a terminal's own colours, each as 0xRRGGBB.
type scheme struct {
	foreground, background uint32
	basic                  [8]uint32 // the bright ones are the same
}

var (
	darkScheme  = scheme{0xd6d8dc, 0x1a1c20, [8]uint32{0x3a3d44, 0xe0787c, 0x94c184, 0xdfbc78, 0x7aa9e0, 0xc293d8, 0x6fc0c4, 0xd6d8dc}}
	lightScheme = scheme{0x26282d, 0xfdfdfc, [8]uint32{0x26282d, 0xb92e35, 0x2c7a34, 0x8f6400, 0x1f5fbf, 0x8746b0, 0x17777d, 0x8b8e95}}
)

func rgb(c uint32) term.Color { return term.RGB(uint8(c>>16), uint8(c>>8), uint8(c)) }

// paint is a cell's colours, as CSS has them.
func (s scheme) paint(style term.Style) (foreground, background string) {
	foreground, background = s.css(style.Fg, s.foreground), s.css(style.Bg, s.background)
	if style.Attrs&term.Reverse != 0 {
		return background, foreground
	}
	return foreground, background
}

func (s scheme) css(c term.Color, value uint32) string {
	switch std := c.Std().(type) {
	case nil:
	case ansi.BasicColor:
		value = s.basic[std%8]
	default:
		r, g, b, _ := std.RGBA()
		value = r>>8<<16 | g>>8<<8 | b>>8
	}
	return fmt.Sprintf("#%06x", value)
}
