package sidebar

import (
	"slices"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// row is a line of the sidebar, and what a click on it does.
type row struct {
	line  theme.Line
	click func()
}

// section is one of the sidebar's three lists.
type section struct {
	title  string
	remark theme.Line
	click  func()
	// wants is the rows that all of it would take; rows draws it in no more than height.
	wants int
	rows  func(height int) []row
}

// fixed is a section that shows as many of its rows as fit.
func (s section) fixed(rows ...row) section {
	s.wants, s.rows = len(rows), func(height int) []row { return rows[:min(height, len(rows))] }
	return s
}

// Render implements view.View.
func (s *Sidebar) Render(width, height int) string {
	t := s.host.Theme()
	agents, tasks, messages := s.agentSection(t, width), s.taskSection(t, width), s.messageSection(t, width)
	// Each has a title, and a blank row parts them. Tasks count twice in the sharing.
	got := view.Share(height-5, tasks.wants-tasks.wants/2, agents.wants, tasks.wants/2, messages.wants)
	if got[3]%2 == 1 && messages.wants > 1 { // a message takes two rows
		got[3]--
		got[0]++
	}
	rows := slices.Concat(
		agents.draw(t, width, got[1]), []row{{}},
		tasks.draw(t, width, got[0]+got[2]), []row{{}},
		messages.draw(t, width, got[3]),
	)
	s.spots = nil
	lines := make([]theme.Line, len(rows))
	for y, r := range rows {
		lines[y] = r.line
		if r.click != nil {
			s.spots.Add(0, y, width, 1, r.click)
		}
	}
	return theme.Render(theme.Clip(lines, width, height))
}

func (s section) draw(t *theme.Theme, width, height int) []row {
	title := theme.Spread(theme.Line{theme.S(t.Heading, " "+s.title)}, s.remark, width-1)
	return append([]row{{title, s.click}}, s.rows(height)...)
}

// advice is the row of an empty list.
func advice(line theme.Line) row { return row{line: slices.Concat(theme.Line{theme.Space(1)}, line)} }
