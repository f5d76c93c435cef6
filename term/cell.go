package term

import (
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Cell is one column of one row. It is comparable, holds no pointer, and means
// the same in every emulator and frame. The zero Cell is a blank.
type Cell struct {
	glyph glyph
	Style Style
}

// glyph is a rune or the id of a cluster, with flags. Zero means never written.
type glyph uint32

const (
	glyphCluster glyph = 1 << (idBits + iota)
	glyphWide
	glyphTail // the second column of a wide character

	glyphValue = glyphCluster - 1
)

// NewCell returns the cell that shows one grapheme cluster, or a blank if that has
// no width. It is for filling with narrow characters; ParseStyled lays out text.
func NewCell(cluster string, style Style) Cell {
	return Cell{glyphOf([]byte(cluster)), style}
}

func glyphOf(cluster []byte) glyph {
	r, size := utf8.DecodeRune(cluster)
	width := displaywidth.Bytes(cluster)
	if width == 0 || isControl(r) {
		return 0
	}
	g := glyph(r)
	if size < len(cluster) && len(cluster) <= maxClusterBytes {
		g = glyphCluster | glyph(clusters.intern(cluster))
	}
	if width > 1 {
		g |= glyphWide
	}
	return g
}

// Width is 1, 2 for a wide character, or 0 for the column that follows one.
func (c Cell) Width() int {
	switch {
	case c.glyph&glyphWide != 0:
		return 2
	case c.glyph&glyphTail != 0:
		return 0
	}
	return 1
}

// tail returns the cell that follows a wide one.
func (c Cell) tail() Cell { return Cell{glyphTail, c.Style} }

// IsSpace reports whether the cell shows no character, whatever its style.
func (c Cell) IsSpace() bool { return c.glyph&^' ' == 0 }

// LooksLike is equality, except that a space is like a blank. Painting calls it for every cell.
func (c *Cell) LooksLike(other *Cell) bool {
	return (c.glyph == other.glyph || (c.glyph|other.glyph) == ' ') && c.Style == other.Style
}

// IsCluster reports whether the cell holds more than one rune.
func (c Cell) IsCluster() bool { return c.glyph&glyphCluster != 0 }

// Text is the cell's characters: a space for a blank, and nothing for a tail.
func (c Cell) Text() string { return string(c.AppendText(nil)) }

// AppendText appends Text to dst.
func (c Cell) AppendText(dst []byte) []byte {
	if c.glyph < utf8.RuneSelf {
		return append(dst, max(byte(c.glyph), ' '))
	}
	return c.glyph.appendUnicode(dst)
}

func (g glyph) appendUnicode(dst []byte) []byte {
	switch {
	case g&glyphTail != 0:
		return dst
	case g&glyphCluster == 0:
		return utf8.AppendRune(dst, rune(g&glyphValue))
	}
	if text := clusters.lookup(uint32(g & glyphValue)); text != "" {
		return append(dst, text...)
	}
	if g&glyphWide != 0 {
		return append(dst, "？"...)
	}
	return append(dst, '?')
}
