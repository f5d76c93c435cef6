package records

import (
	"path/filepath"

	"ragtime/tui/theme"
)

// Scope says what narrows the shelf: the project and the filter.
func (s *Shelf) Scope(t *theme.Theme) theme.Line {
	var line theme.Line
	if s.project != "" {
		line = append(line, theme.S(t.Accent, " in "+filepath.Base(s.project)))
	}
	if s.search != nil {
		line = append(line, theme.S(t.Warn, " /"+s.search.text))
	}
	return line
}

// Empty says why nothing shows, and what to press. newKey is what adds a record.
func (s *Shelf) Empty(t *theme.Theme, newKey string) theme.Line {
	_, writable := s.entrance()
	switch {
	case s.Err != nil:
		return theme.Line{theme.S(t.Bad, s.Err.Error())}
	case len(s.Columns) == 0:
		return theme.Line{theme.S(t.Muted, "no rule declares "+s.root+"/")}
	case s.search != nil && s.search.found == nil:
		return theme.Line{theme.S(t.Muted, "searching…")}
	case s.search != nil:
		return append(theme.Line{theme.S(t.Muted, "no match; ")}, t.Press("/", "changes it")...)
	case !writable:
		return theme.Line{theme.S(t.Muted, "nothing here")}
	}
	return t.Press(newKey, "adds one")
}
