package term

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// A packed line is its text in UTF-8, with these marks where no text can be.
// Plain text costs a byte a column, and is never shorter in bytes than in columns.
const (
	markUnwritten = iota // a blank cell
	markWide             // the next character takes two columns
	markCluster          // a length and that many bytes follow
	markFg               // the style changes to only a foreground, in 4 bytes
	markStyle            // the style changes to the styleSize bytes that follow

	styleSize = 20
)

// packer builds a packed line from left to right.
type packer struct {
	data  []byte
	width int
	pen   Style
}

func (p *packer) reset() { p.data, p.width, p.pen = p.data[:0], 0, Style{} }

func (p *packer) addASCII(run []byte, style *Style) {
	if *style != p.pen {
		p.setPen(style)
	}
	p.data = append(p.data, run...)
	p.width += len(run)
}

func (p *packer) add(g glyph, style *Style) {
	if g == glyphTail {
		return
	}
	if *style != p.pen {
		p.setPen(style)
	}
	p.width++
	if g&glyphWide != 0 {
		p.data = append(p.data, markWide)
		p.width++
	}
	if g&glyphCluster == 0 {
		p.data = utf8.AppendRune(p.data, rune(g&glyphValue))
		return
	}
	start := len(p.data) + 2
	p.data = Cell{glyph: g}.AppendText(append(p.data, markCluster, 0))
	p.data[start-1] = byte(len(p.data) - start)
}

func (p *packer) addCells(cells []Cell) {
	for i := range cells {
		p.add(cells[i].glyph, &cells[i].Style)
	}
}

func (p *packer) padTo(width int) {
	for p.width < width {
		p.add(0, &Style{})
	}
}

func (p *packer) setPen(s *Style) {
	p.pen = *s
	le := binary.LittleEndian
	if *s == (Style{Fg: s.Fg}) {
		p.data = le.AppendUint32(append(p.data, markFg), uint32(s.Fg))
		return
	}
	data := le.AppendUint64(append(p.data, markStyle), uint64(s.Fg)|uint64(s.Bg)<<32)
	data = le.AppendUint64(data, uint64(s.UnderlineColor)|uint64(s.Link)<<32)
	p.data = le.AppendUint32(data, uint32(s.Attrs)|uint32(s.Underline)<<16)
}

// unpack appends the cells of a packed line.
func unpack(cells []Cell, data []byte) []Cell {
	le := binary.LittleEndian
	var c Cell
	var wide glyph
	for i := 0; i < len(data); {
		b := data[i]
		i++
		switch {
		case b >= utf8.RuneSelf:
			r, size := utf8.DecodeRune(data[i-1:])
			c.glyph = glyph(r)
			i += size - 1
		case b >= ' ':
			run := data[i-1 : i+printableRun(data[i:])]
			cells = slices.Grow(cells, len(run))[:len(cells)+len(run)]
			setASCII(cells[len(cells)-len(run):], run, &c.Style)
			i += len(run) - 1
			continue
		case b == markUnwritten:
			c.glyph = 0
		case b == markCluster:
			end := i + 1 + int(data[i])
			c.glyph = glyphCluster | glyph(clusters.intern(data[i+1:end]))
			i = end
		case b == markWide:
			wide = glyphWide
			continue
		case b == markFg:
			c.Style = Style{Fg: Color(le.Uint32(data[i:]))}
			i += 4
			continue
		default:
			s := data[i : i+styleSize]
			c.Style = Style{
				Fg: Color(le.Uint32(s)), Bg: Color(le.Uint32(s[4:])), UnderlineColor: Color(le.Uint32(s[8:])),
				Link: Link(le.Uint32(s[12:])), Attrs: Attrs(le.Uint16(s[16:])), Underline: Underline(le.Uint16(s[18:])),
			}
			i += styleSize
			continue
		}
		c.glyph |= wide
		cells = append(cells, c)
		if wide != 0 {
			cells, wide = append(cells, c.tail()), 0
		}
	}
	return cells
}

func setASCII(cells []Cell, run []byte, style *Style) {
	for i, b := range run {
		cells[i].glyph, cells[i].Style = glyph(b), *style
	}
}
