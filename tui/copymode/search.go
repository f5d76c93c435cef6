package copymode

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// searchLines is how many lines are turned into text at a time.
	searchLines = 256
	// maxQuery bounds the text searched for, in bytes.
	maxQuery = 1024
)

// Search goes to the next place that has query, wrapping around the ends, and reports whether there is one.
// A query with no capital matches either case. An empty one repeats the last.
func (m *Mode) Search(query string, backward bool) bool {
	if len(query) > maxQuery {
		return false
	}
	if query != "" {
		pattern := regexp.QuoteMeta(strings.ToValidUTF8(query, "\uFFFD"))
		if query == strings.ToLower(query) {
			pattern = "(?i)" + pattern
		}
		m.pattern = regexp.MustCompile(pattern)
	}
	m.backward = backward
	return m.searchAgain(false)
}

func (m *Mode) searchAgain(reverse bool) bool {
	if m.pattern == nil {
		return false
	}
	backward := m.backward != reverse
	blocks := m.lastLine()/searchLines + 1
	// The cursor's block comes first for what lies beyond the cursor, and last for the rest.
	for i := range blocks + 1 {
		offset := i
		if backward {
			offset = blocks - i
		}
		from := (m.cursor.line/searchLines + offset) % blocks * searchLines
		found := m.matches(from, from+searchLines)
		if backward {
			slices.Reverse(found)
		}
		for _, match := range found {
			at := match.first
			inBlock := at.line >= from && at.line < from+searchLines
			if inBlock && (i > 0 || at != m.cursor && at.before(m.cursor) == backward) {
				m.reveal(at)
				return true
			}
		}
	}
	return false
}

// reveal moves to p, and puts it in the middle of the view if it was out of sight.
func (m *Mode) reveal(p place) {
	if p.line < m.origin.line || p.line >= m.origin.line+m.size.Y {
		m.origin.line = max(0, min(p.line-m.size.Y/2, m.lastTop()))
	}
	m.moveTo(p)
}

// matches finds the pattern in the lines from from up to to, also where it wraps into or out of them.
func (m *Mode) matches(from, to int) []region {
	if m.pattern == nil {
		return nil
	}
	for reach := 0; from > 0 && reach < maxQuery && m.text.Line(from-1).Wrapped; from-- {
		reach += m.length(from-1) + 1
	}
	to = min(to, m.text.Len())
	for reach := 0; to < m.text.Len() && reach < maxQuery && m.text.Line(to-1).Wrapped; to++ {
		reach += m.length(to) + 1
	}
	if !m.pattern.Match(m.join(from, to, nil)) {
		return nil
	}
	var places []place // of each byte of text
	text := m.join(from, to, func(p place, end int) {
		for len(places) < end {
			places = append(places, p)
		}
	})
	var found []region
	for _, at := range m.pattern.FindAllIndex(text, -1) {
		found = append(found, region{first: places[at[0]], last: places[at[1]-1]})
	}
	return found
}

// join turns lines into text, and tells added, if it is not nil, where the bytes of each cell end.
func (m *Mode) join(from, to int, added func(p place, end int)) (text []byte) {
	for line := from; line < to; line++ {
		row := m.text.Line(line)
		for col, cell := range content(row) {
			if text = cell.AppendText(text); added != nil {
				added(place{line, col}, len(text))
			}
		}
		if row.Wrapped {
			continue
		}
		if text = append(text, '\n'); added != nil {
			added(place{line: line}, len(text))
		}
	}
	return text
}
