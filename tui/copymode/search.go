package copymode

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// searchLines is how many lines are turned into text at a time.
	searchLines = 256
	// maxQuery bounds the text searched for, in bytes.
	maxQuery = 1024
)

// Search is a search that is being typed. Each try starts from where the cursor was at first.
type Search struct {
	mode     *Mode
	before   Mode
	backward bool
	// tried is the last query, and barren the blocks of lines that have no match of it.
	tried  string
	barren map[int]bool
}

// StartSearch begins a search from the cursor.
func (m *Mode) StartSearch(backward bool) *Search {
	return &Search{mode: m, before: *m, backward: backward}
}

// Preview shows the first match of what has been typed so far. With no text, all is as it was.
func (s *Search) Preview(query string) {
	if s.restore(); query != "" {
		s.Finish(query)
	}
}

// Finish goes to the next match, wrapping around the ends, and reports whether there is one.
// An empty query repeats the last.
func (s *Search) Finish(query string) bool {
	s.restore()
	if len(query) > maxQuery {
		return false
	}
	if query = strings.ToValidUTF8(query, "\uFFFD"); query != "" {
		s.mode.pattern = compile(query)
	}
	if !narrows(query, s.tried) {
		s.barren = map[int]bool{}
	}
	s.tried, s.mode.backward = query, s.backward
	return s.mode.searchBeyond(s.barren, false)
}

// narrows reports whether a query can match only where the last one did, as when one more letter is typed.
func narrows(query, last string) bool {
	return last != "" && (query == last || strings.HasPrefix(query, last) && query == regexp.QuoteMeta(query))
}

func (s *Search) restore() {
	m, before := s.mode, &s.before
	m.origin.line, m.pattern, m.backward = min(before.origin.line, m.lastTop()), before.pattern, before.backward
	m.moveTo(before.cursor)
}

// compile matches the query as a regular expression, and also as it stands, so that "$HOME" or "f(x" need
// no escapes. With no capital, it matches either case.
func compile(query string) *regexp.Regexp {
	flags, literal := "(?m)", regexp.QuoteMeta(query)
	if query == strings.ToLower(query) {
		flags = "(?mi)"
	}
	if either, err := regexp.Compile(flags + literal + "|" + query); err == nil && literal != query {
		return either
	}
	return regexp.MustCompile(flags + literal)
}

// searchWord is vi's * and #, for the whole word at the cursor or after it.
func (m *Mode) searchWord(backward bool) {
	w, p := words{Mode: m}, m.cursor
	for end := m.lineEnd(p); w.class(p) != letter; p = m.forward(p) {
		if !p.before(end) {
			return
		}
	}
	first, last := w.edge(p, m.back), w.edge(p, m.forward)
	var word []byte
	for p = first; p != last && len(word) < maxQuery; p = m.forward(p) {
		word = m.cell(p).AppendText(word)
	}
	pattern := regexp.QuoteMeta(string(m.cell(p).AppendText(word)))
	// \b knows only the letters of ASCII.
	if pattern[0] < utf8.RuneSelf {
		pattern = `\b` + pattern
	}
	if p == last && pattern[len(pattern)-1] < utf8.RuneSelf {
		pattern += `\b`
	}
	m.pattern, m.backward = regexp.MustCompile(pattern), backward
	m.moveTo(first)
	m.searchAgain(false)
}

func (m *Mode) searchAgain(reverse bool) bool { return m.searchBeyond(map[int]bool{}, reverse) }

// searchBeyond passes over the blocks that are known to have no match, and adds to them.
func (m *Mode) searchBeyond(barren map[int]bool, reverse bool) bool {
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
		if barren[from] {
			continue
		}
		found := m.matches(from, from+searchLines)
		barren[from] = len(found) == 0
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
		if at[0] < at[1] {
			found = append(found, region{first: places[at[0]], last: places[at[1]-1]})
		}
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
			added(place{line, len(content(row))}, len(text))
		}
	}
	return text
}
