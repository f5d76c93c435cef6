package term

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

const maxLinkBytes = 2048

// apply carries out SGR.
func (s *Style) apply(c *csi) {
	args := c.args()
	if len(args) == 0 {
		s.set(0)
	}
	for i := 0; i < len(args); {
		code, end := args[i], i+1
		for c.colons&(1<<end) != 0 {
			end++
		}
		subs := args[i+1 : end]
		switch {
		case code == 38 || code == 48 || code == 58:
			if len(subs) == 0 {
				end += s.setColor(code, args[end:])
			} else if len(subs) > 4 { // 2:colour space:r:g:b
				s.setColor(code, []int{subs[0], subs[2], subs[3], subs[4]})
			} else {
				s.setColor(code, subs)
			}
		case len(subs) == 0:
			s.set(code)
		case code == 4 && subs[0] <= int(DashedUnderline):
			s.Underline = Underline(subs[0])
		}
		i = end
	}
}

// setColor reads the parameters after 38, 48 or 58, and returns how many it took.
func (s *Style) setColor(code int, args []int) int {
	target := &s.Fg
	switch code {
	case 48:
		target = &s.Bg
	case 58:
		target = &s.UnderlineColor
	}
	switch {
	case len(args) >= 2 && args[0] == 5:
		*target = Indexed(uint8(args[1]))
		return 2
	case len(args) >= 4 && args[0] == 2:
		*target = RGB(uint8(args[1]), uint8(args[2]), uint8(args[3]))
		return 4
	}
	return len(args)
}

func (s *Style) set(code int) {
	switch {
	case code == 0:
		*s = Style{Link: s.Link}
	case code >= 30 && code <= 37:
		s.Fg = Indexed(uint8(code - 30))
	case code >= 40 && code <= 47:
		s.Bg = Indexed(uint8(code - 40))
	case code >= 90 && code <= 97:
		s.Fg = Indexed(uint8(code - 90 + 8))
	case code >= 100 && code <= 107:
		s.Bg = Indexed(uint8(code - 100 + 8))
	case code == 39:
		s.Fg = 0
	case code == 49:
		s.Bg = 0
	case code == 59:
		s.UnderlineColor = 0
	case code == 4:
		s.Underline = SingleUnderline
	case code == 21:
		s.Underline = DoubleUnderline
	case code == 24:
		s.Underline = NoUnderline
	case code < len(attrsSet):
		s.Attrs = s.Attrs&^attrsCleared[code] | attrsSet[code]
	}
}

var (
	attrsSet     = [56]Attrs{1: Bold, 2: Dim, 3: Italic, 5: Blink, 6: Blink, 7: Reverse, 8: Hidden, 9: Strike, 53: Overline}
	attrsCleared = [56]Attrs{22: Bold | Dim, 23: Italic, 25: Blink, 27: Reverse, 28: Hidden, 29: Strike, 55: Overline}
)

// parseLink reads the "params;url" of OSC 8. The URL is sent on to the user's
// terminal, so whatever is not printable ASCII is percent-encoded.
func parseLink(data []byte) Link {
	_, url, _ := bytes.Cut(data, []byte(";"))
	if len(url) == 0 || len(data) > maxLinkBytes {
		return 0
	}
	if printableRun(data) < len(data) {
		var encoded []byte
		for _, b := range data {
			if b >= utf8.RuneSelf-1 {
				encoded = fmt.Appendf(encoded, "%%%02X", b)
			} else {
				encoded = append(encoded, b)
			}
		}
		data = encoded
	}
	return Link(links.intern(data))
}
