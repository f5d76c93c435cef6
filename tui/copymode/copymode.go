// Package copymode scrolls, searches and selects in a frozen copy of a pane's text.
// It knows no pane or client: it takes key names and cells, and gives back rows and text.
package copymode

import (
	"image"
	"regexp"

	"ragtime/term"
)

// text numbers a snapshot's lines from 0. A line's cells are valid until the next is asked for.
type text struct {
	snapshot      *term.Snapshot
	first, length int
	// Motions ask for one line at each of its cells, and unpacking it costs as much as all of them.
	held int
	row  term.Row
}

func (t *text) Len() int { return t.length }

func (t *text) Line(n int) term.Row {
	if n != t.held {
		t.held, t.row = n, t.snapshot.Line(t.first+n)
	}
	return t.row
}

// place is a cell of the text.
type place struct{ line, col int }

func (p place) before(q place) bool { return p.line < q.line || p.line == q.line && p.col < q.col }

// Mode is one look at one snapshot.
type Mode struct {
	// Emacs chooses its keys over vi's.
	Emacs bool

	text   text
	size   image.Point
	origin place // the top left cell on show
	cursor place
	goal   int // the column that vertical motions aim for
	count  int // digits typed before a motion

	shape  shape
	anchor place

	pattern  *regexp.Regexp
	backward bool

	finding  string // f, t, F or T, while it waits for its character
	lastFind find
}

// New shows the snapshot's screen, with the cursor where it was.
func New(s *term.Snapshot) *Mode {
	first, top := s.Lines()
	m := &Mode{text: text{snapshot: s, first: first, length: top - first + s.Rows, held: -1}, size: image.Pt(s.Cols, s.Rows)}
	m.origin.line = m.lastTop()
	m.PointAt(image.Pt(s.Cursor.X, s.Cursor.Y))
	return m
}

// Resize changes the area. The text keeps the width that it was frozen at, and the view follows the cursor sideways.
func (m *Mode) Resize(size image.Point) {
	if size = image.Pt(max(size.X, 1), max(size.Y, 1)); size != m.size {
		back, _ := m.Position()
		m.size = size
		m.origin = place{line: max(m.lastTop()-back, 0)}
		m.moveTo(m.cursor)
	}
}

// Position is how many lines the view is scrolled back, and how many it can be.
func (m *Mode) Position() (back, most int) { return m.lastTop() - m.origin.line, m.lastTop() }

// Cursor is the cursor's cell in the area.
func (m *Mode) Cursor() image.Point {
	return image.Pt(m.cursor.col-m.origin.col, m.cursor.line-m.origin.line)
}

// PointAt puts the cursor on a cell of the area. A cell above or below it scrolls the view.
func (m *Mode) PointAt(at image.Point) {
	m.moveTo(place{m.origin.line + at.Y, m.origin.col + min(at.X, m.size.X-1)})
}

// Scroll moves the view down by lines, or up if that is negative. The cursor keeps its row.
func (m *Mode) Scroll(lines int) {
	top := max(0, min(m.origin.line+lines, m.lastTop()))
	moved := top - m.origin.line
	m.origin.line = top
	m.moveDown(moved)
}

func (m *Mode) lastTop() int { return max(m.text.Len()-m.size.Y, 0) }

func (m *Mode) lastLine() int { return max(m.text.Len()-1, 0) }

// cell returns a blank for a place past the end of its line.
func (m *Mode) cell(p place) term.Cell {
	if cells := m.text.Line(p.line).Cells; p.col < len(cells) {
		return cells[p.col]
	}
	return term.Cell{}
}

// length is the columns of a line up to its last character.
func (m *Mode) length(line int) int { return len(content(m.text.Line(line))) }

// content is a row's cells without the padding at its end. Spaces before a wrap are text.
func content(row term.Row) []term.Cell {
	if row.Wrapped {
		return row.Written()
	}
	cells := row.Cells
	for len(cells) > 0 && cells[len(cells)-1].IsSpace() {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// moveTo puts the cursor on the character at p, and brings it into view.
func (m *Mode) moveTo(p place) {
	p.line = max(0, min(p.line, m.lastLine()))
	p.col = max(0, min(p.col, max(m.size.X, m.length(p.line))-1))
	m.goal = p.col
	if m.cell(p).Width() == 0 {
		p.col--
	}
	m.cursor = p
	m.origin.line = min(p.line, max(m.origin.line, p.line-m.size.Y+1))
	m.origin.col = min(p.col, max(0, p.col+m.cell(p).Width()-m.size.X))
}

func (m *Mode) moveDown(lines int) {
	goal := m.goal
	m.moveTo(place{m.cursor.line + lines, goal})
	m.goal = goal
}
