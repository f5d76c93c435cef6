package term

import (
	"encoding/binary"
	"math/bits"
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

func (p *packer) addASCII(run []byte, style *Style) { p.addPacked(run, len(run), style) }

// addPacked adds text that is in packed form already, and has no change of style.
func (p *packer) addPacked(packed []byte, width int, style *Style) {
	if *style != p.pen {
		p.setPen(style)
	}
	p.data = append(p.data, packed...)
	p.width += width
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

// pieces reads a packed line. A piece is a run of narrow characters in one style, or any other one cell.
type pieces struct {
	rest []byte

	packed, text []byte // the piece with its marks, and without
	width        int
	style        Style
}

var space = []byte{' '}

func (r *pieces) next() bool {
	data := r.rest
	for len(data) > 0 && (data[0] == markFg || data[0] == markStyle) {
		data = r.readStyle(data)
	}
	if len(data) == 0 {
		return false
	}
	start, end := 0, 1
	if r.width = 1; data[0] == markWide {
		start, r.width = 1, 2
	}
	switch b := data[start]; {
	case b == markCluster:
		start += 2
		end = start + int(data[start-1])
	case r.width == 2:
		_, size := utf8.DecodeRune(data[start:])
		end = start + size
	case b != markUnwritten:
		end, r.width = textRun(data)
	}
	if r.packed, r.text, r.rest = data[:end], data[start:end], data[end:]; r.unwritten() {
		r.text = space
	}
	return true
}

// textRun measures the UTF-8 before the first mark, eight bytes at a time.
func textRun(data []byte) (size, characters int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; size+8 <= len(data); size += 8 {
		w := binary.LittleEndian.Uint64(data[size:])
		if (w-' '*ones)&^w&highs != 0 {
			break
		}
		characters += bits.OnesCount64((^w | w<<1) & highs) // every byte but 10xxxxxx starts one
	}
	for ; size < len(data) && data[size] >= ' '; size++ {
		if utf8.RuneStart(data[size]) {
			characters++
		}
	}
	return size, characters
}

func (r *pieces) readStyle(data []byte) (rest []byte) {
	le, s := binary.LittleEndian, data[1:]
	if data[0] == markFg {
		r.style = Style{Fg: Color(le.Uint32(s))}
		return s[4:]
	}
	r.style = Style{
		Fg: Color(le.Uint32(s)), Bg: Color(le.Uint32(s[4:])), UnderlineColor: Color(le.Uint32(s[8:])),
		Link: Link(le.Uint32(s[12:])), Attrs: Attrs(le.Uint16(s[16:])), Underline: Underline(le.Uint16(s[18:])),
	}
	return s[styleSize:]
}

func (r *pieces) unwritten() bool { return r.packed[0] == markUnwritten }
func (r *pieces) isRun() bool     { return r.packed[0] >= ' ' }

// cut takes the first width characters off a run.
func (r *pieces) cut(width int) (head []byte) {
	size := len(r.text) - (r.width - width) // right if the rest is ASCII
	if width < r.width && r.width < len(r.text) {
		size = 0
		for range width {
			_, n := utf8.DecodeRune(r.text[size:])
			size += n
		}
	}
	head, r.text, r.width = r.text[:size], r.text[size:], r.width-width
	return head
}

func (r *pieces) blanksAtEnd() int {
	n := len(r.text)
	for n > 0 && r.text[n-1] == ' ' {
		n--
	}
	return len(r.text) - n
}

// glyph is for a piece that is not a run.
func (r *pieces) glyph() (g glyph) {
	if r.width == 2 {
		g = glyphWide
	}
	switch r.packed[r.width-1] {
	case markUnwritten:
		return 0
	case markCluster:
		return g | glyphCluster | glyph(clusters.intern(r.text))
	}
	char, _ := utf8.DecodeRune(r.text)
	return g | glyph(char)
}

// unpack appends the cells of a packed line.
func unpack(cells []Cell, data []byte) []Cell {
	for r := (pieces{rest: data}); r.next(); {
		switch {
		case !r.isRun():
			c := Cell{r.glyph(), r.style}
			if cells = append(cells, c); r.width == 2 {
				cells = append(cells, c.tail())
			}
		case r.width == len(r.text):
			cells = slices.Grow(cells, r.width)[:len(cells)+r.width]
			setASCII(cells[len(cells)-r.width:], r.text, &r.style)
		default:
			for _, char := range string(r.text) {
				cells = append(cells, Cell{glyph(char), r.style})
			}
		}
	}
	return cells
}

func setASCII(cells []Cell, run []byte, style *Style) {
	for i, b := range run {
		cells[i].glyph, cells[i].Style = glyph(b), *style
	}
}
