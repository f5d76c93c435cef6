package term

import (
	"image/color"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is how a cell looks. The zero Style is the terminal's default.
type Style struct {
	Fg, Bg, UnderlineColor Color
	Link                   Link
	Attrs                  Attrs
	Underline              Underline
}

// Attrs is a set of text attributes.
type Attrs uint16

// The attributes.
const (
	Bold Attrs = 1 << iota
	Dim
	Italic
	Blink
	Reverse
	Hidden
	Strike
	Overline
)

// attrCodes are the SGR parameters that set the attributes, in their order.
var attrCodes = [...]int{1, 2, 3, 5, 7, 8, 9, 53}

// Underline is a style of underline, numbered as in SGR 4:n.
type Underline uint16

// The underline styles.
const (
	NoUnderline Underline = iota
	SingleUnderline
	DoubleUnderline
	CurlyUnderline
	DottedUnderline
	DashedUnderline
)

// Color is the default colour (zero), one of the 256 indexed ones, or RGB.
type Color uint32

const (
	colorIndexed Color = 1 << 24
	colorRGB     Color = 1 << 25
)

// Indexed returns a colour of the terminal's palette.
func Indexed(i uint8) Color { return colorIndexed | Color(i) }

// RGB returns a true colour.
func RGB(r, g, b uint8) Color { return colorRGB | Color(r)<<16 | Color(g)<<8 | Color(b) }

// ColorOf converts from Lip Gloss's and the standard library's colours. Nil is the default.
func ColorOf(c color.Color) Color {
	switch c := c.(type) {
	case nil:
		return 0
	case ansi.BasicColor:
		return Indexed(uint8(c))
	case ansi.IndexedColor:
		return Indexed(uint8(c))
	}
	r, g, b, _ := c.RGBA()
	return RGB(uint8(r>>8), uint8(g>>8), uint8(b>>8))
}

// Std is the inverse of ColorOf.
func (c Color) Std() color.Color {
	switch {
	case c == 0:
		return nil
	case c&colorRGB != 0:
		return ansi.RGBColor{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c)}
	case uint8(c) < 16:
		return ansi.BasicColor(uint8(c))
	}
	return ansi.IndexedColor(uint8(c))
}

// Link is a hyperlink (OSC 8), or zero for none.
type Link uint32

// URL is the link's target, or "" if there is none or it has been forgotten.
func (l Link) URL() string {
	_, url, _ := strings.Cut(links.lookup(uint32(l)), ";")
	return url
}

// AppendChange appends the sequences that take a terminal from one style to another.
func (s Style) AppendChange(dst []byte, to Style) []byte {
	if s.Link != to.Link {
		dst = to.Link.appendOpen(dst)
	}
	s.Link, to.Link = 0, 0
	if s == to {
		return dst
	}
	if to == (Style{}) {
		return append(dst, "\x1b[m"...)
	}
	dst = append(dst, "\x1b["...)
	if s.Attrs&^to.Attrs != 0 {
		dst, s = append(dst, "0;"...), Style{}
	}
	for i, code := range attrCodes {
		if (to.Attrs&^s.Attrs)&(1<<i) != 0 {
			dst = appendParam(dst, code)
		}
	}
	if s.Underline != to.Underline {
		dst = to.Underline.appendParams(dst)
	}
	if s.Fg != to.Fg {
		dst = to.Fg.appendParams(dst, 30)
	}
	if s.Bg != to.Bg {
		dst = to.Bg.appendParams(dst, 40)
	}
	if s.UnderlineColor != to.UnderlineColor {
		dst = to.UnderlineColor.appendUnderlineParams(dst)
	}
	dst[len(dst)-1] = 'm'
	return dst
}

// appendOpen gives the link an id, so that its parts on several rows act as one.
func (l Link) appendOpen(dst []byte) []byte {
	dst = append(dst, "\x1b]8;"...)
	url := l.URL()
	if url != "" {
		dst = strconv.AppendUint(append(dst, "id="...), uint64(l), 10)
	}
	return append(append(append(dst, ';'), url...), "\x1b\\"...)
}

func (u Underline) appendParams(dst []byte) []byte {
	switch u {
	case NoUnderline:
		return appendParam(dst, 24)
	case SingleUnderline:
		return appendParam(dst, 4)
	}
	return appendParam(append(dst, "4:"...), int(u))
}

// appendParams takes 30 as base for the foreground, and 40 for the background.
func (c Color) appendParams(dst []byte, base int) []byte {
	low := int(uint8(c))
	switch {
	case c == 0:
		return appendParam(dst, base+9)
	case c&colorRGB != 0:
		dst = append(appendParam(dst, base+8), "2;"...)
		return appendParam(appendParam(appendParam(dst, int(uint8(c>>16))), int(uint8(c>>8))), low)
	case low < 8:
		return appendParam(dst, base+low)
	case low < 16:
		return appendParam(dst, base+60+low-8)
	}
	return appendParam(append(appendParam(dst, base+8), "5;"...), low)
}

// appendUnderlineParams uses colons, so that a terminal without SGR 58 does not
// take the colour's numbers for attributes.
func (c Color) appendUnderlineParams(dst []byte) []byte {
	switch {
	case c == 0:
		return appendParam(dst, 59)
	case c&colorRGB != 0:
		dst = strconv.AppendUint(append(dst, "58:2::"...), uint64(uint8(c>>16)), 10)
		dst = strconv.AppendUint(append(dst, ':'), uint64(uint8(c>>8)), 10)
		return appendParam(append(dst, ':'), int(uint8(c)))
	}
	return appendParam(append(dst, "58:5:"...), int(uint8(c)))
}

func appendParam(dst []byte, n int) []byte {
	return append(strconv.AppendInt(dst, int64(n), 10), ';')
}
