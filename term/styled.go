package term

import (
	"bytes"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// ParseStyled turns lines of styled text into cells, with the widths that Lip Gloss
// measures. It keeps styles and links, and drops every other sequence.
func ParseStyled(s string) [][]Cell {
	var t styledText
	var p parser
	p.parse([]byte(s), &t)
	t.control('\n')
	return t.lines
}

type styledText struct {
	lines [][]Cell
	line  []Cell
	pen   Style
	text  []byte // in pen, not yet split into clusters
}

func (t *styledText) flush() {
	if printableRun(t.text) == len(t.text) {
		for _, b := range t.text {
			t.line = append(t.line, Cell{glyph(b), t.pen})
		}
	} else {
		for clusters := graphemes.FromBytes(t.text); clusters.Next(); {
			t.add(Cell{glyphOf(clusters.Value()), t.pen})
		}
	}
	t.text = t.text[:0]
}

func (t *styledText) add(c Cell) {
	if c.glyph != 0 {
		t.line = append(t.line, c)
	}
	if c.Width() == 2 {
		t.line = append(t.line, c.tail())
	}
}

func (t *styledText) ascii(run []byte) { t.text = append(t.text, run...) }
func (t *styledText) char(r rune)      { t.text = utf8.AppendRune(t.text, r) }
func (t *styledText) escape(_, _ byte) {}
func (t *styledText) dcs([]byte)       {}

func (t *styledText) control(b byte) {
	if b == '\n' {
		t.flush()
		t.lines, t.line = append(t.lines, t.line), make([]Cell, 0, len(t.line))
	}
}

func (t *styledText) csi(s *csi) {
	if s.final == 'm' && s.plain() {
		t.flush()
		t.pen.apply(s)
	}
}

func (t *styledText) osc(data []byte, _ string) {
	if link, ok := bytes.CutPrefix(data, []byte("8;")); ok {
		t.flush()
		t.pen.Link = parseLink(link)
	}
}
