package term

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

const (
	maxParams     = 32
	maxParam      = 1<<16 - 1
	maxString     = 1 << 20 // bytes of an OSC or DCS string; a longer one is dropped whole
	keptStringCap = 4096

	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f
)

// handler receives what the parser finds. Slices are valid during the call.
type handler interface {
	ascii(run []byte)
	char(r rune) // printable, and not ASCII
	control(b byte)
	escape(intermediate, final byte)
	csi(c *csi)
	osc(data []byte, terminator string)
	dcs(data []byte)
}

// csi is a control sequence. A missing parameter is 0.
type csi struct {
	prefix, intermediate, final byte
	count                       int
	params                      [maxParams]int
	colons                      uint32 // bit i: parameter i followed a colon
}

func (c *csi) args() []int { return c.params[:c.count] }

// arg returns parameter i, or fallback if it is missing or 0.
func (c *csi) arg(i, fallback int) int {
	if i < c.count && c.params[i] != 0 {
		return c.params[i]
	}
	return fallback
}

func (c *csi) plain() bool { return c.prefix == 0 && c.intermediate == 0 }

type parserState uint8

const (
	inText parserState = iota
	inRune
	inEscape
	inCSI
	inString
)

// parser splits UTF-8 output into text and ECMA-48 sequences. It has no 8-bit
// controls: their bytes are parts of characters.
type parser struct {
	state   parserState
	seq     csi
	invalid bool // the sequence is malformed or too long, and is read to its end and dropped
	kind    byte // the byte that opened the string
	data    []byte
}

func (p *parser) parse(in []byte, h handler) {
	for len(in) > 0 {
		var n int
		switch p.state {
		case inText:
			n = p.text(in, h)
		case inRune:
			n = p.restOfRune(in[0], h)
		case inEscape:
			n = p.escape(in[0], h)
		case inCSI:
			n = p.csi(in, h)
		case inString:
			n = p.str(in, h)
		}
		in = in[n:]
	}
}

func (p *parser) text(in []byte, h handler) int {
	for i := 0; i < len(in); {
		switch b := in[i]; {
		case b >= ' ' && b < del:
			n := printableRun(in[i:])
			h.ascii(in[i : i+n])
			i += n
		case b == esc && i+1 < len(in) && in[i+1] == '[': // the common case, without going round
			p.control(b, h)
			p.state = inCSI
			if i += 2 + p.csi(in[i+2:], h); p.state != inText {
				return i
			}
		case b < utf8.RuneSelf:
			p.control(b, h)
			if i++; b == esc {
				return i
			}
		default:
			r, size := utf8.DecodeRune(in[i:])
			if size == 1 && !utf8.FullRune(in[i:]) {
				p.state, p.data = inRune, append(p.data[:0], in[i:]...)
				return len(in)
			}
			if !isControl(r) {
				h.char(r)
			}
			i += size
		}
	}
	return len(in)
}

// printableRun counts the printable ASCII at the start of in, eight bytes at a time.
func printableRun(in []byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; n+8 <= len(in); n += 8 {
		w := binary.LittleEndian.Uint64(in[n:])
		if others := (w | (w - ' '*ones) | (w + ones)) & highs; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(in) && in[n] >= ' ' && in[n] < del {
		n++
	}
	return n
}

// restOfRune continues a character that a write cut in two.
func (p *parser) restOfRune(b byte, h handler) int {
	p.data = append(p.data, b)
	if !utf8.FullRune(p.data) {
		return 1
	}
	p.state = inText
	if utf8.Valid(p.data) {
		return min(p.text(p.data, h), 1)
	}
	for range len(p.data) - 1 {
		h.char(utf8.RuneError)
	}
	return 0
}

// control handles a control character, which may come in the middle of a sequence.
func (p *parser) control(b byte, h handler) {
	switch b {
	case esc:
		p.state, p.invalid = inEscape, false
		p.seq.prefix, p.seq.intermediate, p.seq.count, p.seq.colons = 0, 0, 0, 0
	case can, sub:
		p.state = inText
	default:
		h.control(b)
	}
}

func (p *parser) escape(b byte, h handler) int {
	bare := p.seq.intermediate == 0
	switch {
	case b < ' ' || b == del:
		p.control(b, h)
	case b < '0':
		p.seq.intermediate, p.invalid = b, p.invalid || !bare
	case b > del:
		p.state = inText
		return 0
	case bare && b == '[':
		p.state = inCSI
	case bare && (b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X'):
		p.state, p.kind, p.data = inString, b, p.data[:0]
	default:
		p.state = inText
		if !p.invalid {
			h.escape(p.seq.intermediate, b)
		}
	}
	return 1
}

func (p *parser) csi(in []byte, h handler) int {
	c := &p.seq
	for i := 0; i < len(in); i++ {
		switch b := in[i]; {
		case b >= '0' && b <= ';':
			i += p.params(in[i:]) - 1
		case b >= '@' && b < del:
			p.state, c.final = inText, b
			if !p.invalid {
				h.csi(c)
			}
			return i + 1
		case b < ' ' || b == del:
			p.control(b, h)
			return i + 1
		case b < '0' && c.intermediate == 0:
			c.intermediate = b
		case b > ';' && b < '@' && c.count == 0 && c.plain():
			c.prefix = b
		default:
			p.invalid = true
		}
	}
	return len(in)
}

// params reads digits and separators, and returns how many bytes they are.
func (p *parser) params(in []byte) int {
	c := &p.seq
	if c.count == 0 {
		c.count, c.params[0] = 1, 0
	}
	p.invalid = p.invalid || c.intermediate != 0
	value, n := c.params[c.count-1], 0
	for ; n < len(in) && in[n] >= '0' && in[n] <= ';'; n++ {
		switch b := in[n]; {
		case b <= '9':
			value = min(value*10+int(b-'0'), maxParam)
		case c.count == maxParams:
			p.invalid = true
		default:
			c.colons |= uint32(';'-b) << c.count
			c.params[c.count-1], value = value, 0
			c.count++
		}
	}
	c.params[c.count-1] = value
	return n
}

// str reads an OSC, DCS, APC, PM or SOS string. The last three are swallowed.
func (p *parser) str(in []byte, h handler) int {
	n := 0
	for n < len(in) && in[n] >= ' ' {
		n++
	}
	p.invalid = p.invalid || len(p.data)+n > maxString || p.kind != ']' && p.kind != 'P'
	if !p.invalid {
		p.data = append(p.data, in[:n]...)
	}
	if n == len(in) {
		return n
	}
	switch b := in[n]; {
	case b == bel && p.kind == ']':
		p.endString("\a", h)
	case b == esc:
		p.endString("\x1b\\", h)
		p.control(b, h)
	case b == can || b == sub:
		p.state = inText
	}
	return n + 1
}

func (p *parser) endString(terminator string, h handler) {
	p.state = inText
	switch {
	case p.invalid:
	case p.kind == ']':
		h.osc(p.data, terminator)
	default:
		h.dcs(p.data)
	}
	if cap(p.data) > keptStringCap {
		p.data = nil
	}
}
