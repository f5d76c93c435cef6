package copymode

import (
	"unicode"
	"unicode/utf8"
)

func (m *Mode) left(p place) place { return place{p.line, p.col - 1} }

func (m *Mode) right(p place) place { return place{p.line, p.col + m.cell(p).Width()} }

// lineStart and lineEnd take a line that wrapped as one.
func (m *Mode) lineStart(p place) place {
	for p.line > 0 && m.text.Line(p.line-1).Wrapped {
		p.line--
	}
	return place{line: p.line}
}

func (m *Mode) lineEnd(p place) place {
	for p.line < m.lastLine() && m.text.Line(p.line).Wrapped {
		p.line++
	}
	return place{p.line, max(m.length(p.line)-1, 0)}
}

func (m *Mode) firstCharacter(p place) place {
	p = m.lineStart(p)
	for length := m.length(p.line); p.col < length && m.cell(p).IsSpace(); {
		p.col++
	}
	return p
}

// paragraph finds the first blank line after the next text, going down (1) or up (-1).
func (m *Mode) paragraph(p place, direction int) place {
	line, inText := p.line, false
	for ; line >= 0 && line <= m.lastLine(); line += direction {
		blank := m.length(line) == 0
		if blank && inText {
			break
		}
		inText = !blank
	}
	return place{line: line}
}

// forward and back walk the characters of the text. A line that did not wrap ends in one blank.
// At the ends of the text they stay where they are.
func (m *Mode) forward(p place) place {
	next := m.right(p)
	if next.col < m.stops(p.line) {
		return next
	}
	if p.line < m.lastLine() {
		return place{line: p.line + 1}
	}
	return p
}

func (m *Mode) back(p place) place {
	switch {
	case p.col > 0:
		p.col--
	case p.line > 0:
		p = place{p.line - 1, max(m.stops(p.line-1)-1, 0)}
	}
	if m.cell(p).Width() == 0 {
		p.col--
	}
	return p
}

func (m *Mode) stops(line int) int {
	row := m.text.Line(line)
	if row.Wrapped {
		return len(content(row))
	}
	return len(content(row)) + 1
}

// words moves as vi does. Big words are parted by blanks alone.
type words struct {
	*Mode
	big bool
}

type class int

const (
	blank class = iota
	letter
	punctuation
)

func (w words) class(p place) class {
	cell := w.cell(p)
	if cell.IsSpace() {
		return blank
	}
	if w.big {
		return letter
	}
	if r, _ := utf8.DecodeRuneInString(cell.Text()); r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
		return letter
	}
	return punctuation
}

// edge steps to the last character of the same class as p's.
func (w words) edge(p place, step func(place) place) place {
	class := w.class(p)
	for next := step(p); next != p && w.class(next) == class; next = step(p) {
		p = next
	}
	return p
}

// beyond steps from p to the nearest character that is not blank, if there is one.
func (w words) beyond(p place, step func(place) place) place {
	next := step(p)
	if w.class(next) == blank {
		next = step(w.edge(next, step))
	}
	if w.class(next) == blank {
		return p
	}
	return next
}

func (w words) next(p place) place {
	if w.class(p) != blank {
		p = w.edge(p, w.forward)
	}
	return w.beyond(p, w.forward)
}

func (w words) end(p place) place { return w.reach(p, w.forward) }

func (w words) previous(p place) place { return w.reach(p, w.back) }

func (w words) reach(p place, step func(place) place) place {
	if next := w.beyond(p, step); next != p {
		return w.edge(next, step)
	}
	return p
}
