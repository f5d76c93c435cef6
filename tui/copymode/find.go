package copymode

import "strings"

// find is one of vi's f, t, F and T, with its character.
type find struct {
	character      string
	backward, till bool
}

func (f find) turned(turn bool) find {
	f.backward = f.backward != turn
	return f
}

// findCharacter takes the key after f, t, F or T. One that is no character finds nothing.
func (m *Mode) findCharacter(name string, count int) {
	if name == "space" {
		name = " "
	}
	m.lastFind = find{name, m.finding == "F" || m.finding == "T", m.finding == "t" || m.finding == "T"}
	m.finding = ""
	m.moveTo(m.find(m.lastFind, count, false))
}

// find looks along the cursor's line, and stays put if there are too few of the character.
// Done again, t and T pass over the one that they stopped at.
func (m *Mode) find(f find, count int, again bool) place {
	step, start, end := m.forward, m.lineStart(m.cursor), m.lineEnd(m.cursor)
	if f.backward {
		step = m.back
	}
	for p, next := m.cursor, step(m.cursor); next != p && !next.before(start) && !end.before(next); p, next = next, step(next) {
		if m.cell(next).Text() != f.character || again && f.till && p == m.cursor {
			continue
		}
		if count--; count == 0 && f.till {
			return p
		} else if count == 0 {
			return next
		}
	}
	return m.cursor
}

// matchingBracket finds the partner of the first bracket from the cursor on in its line.
func (m *Mode) matchingBracket(from place) place {
	const brackets = "()[]{}"
	p, end := from, m.lineEnd(from)
	for !strings.ContainsAny(m.cell(p).Text(), brackets) {
		if !p.before(end) {
			return from
		}
		p = m.forward(p)
	}
	kind := strings.IndexAny(brackets, m.cell(p).Text())
	step, depth := m.forward, 1
	if kind%2 == 1 {
		step = m.back
	}
	for next := step(p); next != p; p, next = next, step(next) {
		switch m.cell(next).Text() {
		case brackets[kind : kind+1]:
			depth++
		case brackets[kind^1 : kind^1+1]:
			if depth--; depth == 0 {
				return next
			}
		}
	}
	return from
}
