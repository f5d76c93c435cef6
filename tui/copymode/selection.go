package copymode

import (
	"bytes"
	"math"
)

// shape is how the cells between the anchor and the cursor are selected.
type shape int

const (
	nothing shape = iota
	characters
	lines
	block
)

// Selecting reports whether there is a selection.
func (m *Mode) Selecting() bool { return m.shape != nothing }

// Deselect drops the selection.
func (m *Mode) Deselect() { m.shape = nothing }

// Select starts a selection at the cursor.
func (m *Mode) Select() { m.shape, m.anchor = characters, m.cursor }

// SelectWord selects what lies between the blanks on each side of the cursor, such as a path or an address.
func (m *Mode) SelectWord() {
	if w := (words{m, true}); w.class(m.cursor) != blank {
		m.shape, m.anchor = characters, w.edge(m.cursor, m.back)
		m.moveTo(w.edge(m.cursor, m.forward))
	}
}

// SelectLine selects the cursor's line, without its line break.
func (m *Mode) SelectLine() {
	m.shape, m.anchor = characters, m.lineStart(m.cursor)
	m.moveTo(m.lineEnd(m.cursor))
}

func (m *Mode) toggle(to shape) {
	switch m.shape {
	case to:
		to = nothing
	case nothing:
		m.anchor = m.cursor
	}
	m.shape = to
}

func (m *Mode) swapEnds() {
	if m.Selecting() {
		anchor := m.anchor
		m.anchor = m.cursor
		m.moveTo(anchor)
	}
}

// region is the cells from first to last, both included: in reading order, or the corners of a block.
type region struct {
	first, last place
	block       bool
}

func (m *Mode) selected() region {
	first, last := m.anchor, m.cursor
	if last.before(first) {
		first, last = last, first
	}
	switch m.shape {
	case lines:
		first, last = m.lineStart(first), place{m.lineEnd(last).line, math.MaxInt32}
	case block:
		first.col, last.col = min(first.col, last.col), max(first.col, last.col)
	}
	return region{first, last, m.shape == block}
}

// columns is the region's part of a line, from lo up to hi.
func (r region) columns(line int) (lo, hi int) {
	if line < r.first.line || line > r.last.line {
		return 0, 0
	}
	hi = math.MaxInt32
	if r.block || line == r.first.line {
		lo = r.first.col
	}
	if r.block || line == r.last.line && r.last.col < hi {
		hi = r.last.col + 1
	}
	return lo, hi
}

// Selection is the selected text, with wrapped lines joined and no blanks at the ends of lines.
func (m *Mode) Selection() string {
	if !m.Selecting() {
		return ""
	}
	var text []byte
	r := m.selected()
	for line := r.first.line; line <= r.last.line; line++ {
		row := m.text.Line(line)
		cells := content(row)
		lo, hi := r.columns(line)
		if lo < len(cells) && cells[lo].Width() == 0 {
			lo--
		}
		for _, cell := range cells[min(lo, len(cells)):min(hi, len(cells))] {
			text = cell.AppendText(text)
		}
		if r.block {
			text = bytes.TrimRight(text, " ")
		}
		if (r.block || !row.Wrapped) && (line < r.last.line || m.shape == lines) {
			text = append(text, '\n')
		}
	}
	return string(text)
}
