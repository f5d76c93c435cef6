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
	// scroll is that of the tasks that the row is one of.
	scroll *view.Scroll
}

// section is one of the sidebar's three lists.
type section struct {
	title  string
	remark theme.Line
	click  func()
	// wants is the rows that it asks for; rows draws it in no more than height.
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
	tasks, messages := s.taskSection(t, width), s.messageSection(t, width)
	// Each has a title, and a blank row parts them. Messages, at two rows each, are
	// sure of a sixth of the height; agents and tasks share the rest.
	room := height - 5
	room -= min(messages.wants, max(height/12, 1)*2)
	agents := s.agentSection(t, width, max(room/3, room-tasks.wants))
	got := view.Share(room, agents.wants, tasks.wants)
	spare := room - got[0] - got[1] // for finished tasks and older messages
	taskRows := got[1] + max(spare/2, spare-messages.wants, 0)
	rows := slices.Concat(agents.draw(t, width, got[0]), []row{{}}, tasks.draw(t, width, taskRows), []row{{}})
	left := max(height-len(rows)-1, 0)
	rows = append(rows, messages.draw(t, width, max(left-left%2, 1))...)
	s.rows = rows
	lines := make([]theme.Line, len(rows))
	for y, r := range rows {
		lines[y] = r.line
	}
	return theme.Render(theme.Clip(lines, width, height))
}

func (s section) draw(t *theme.Theme, width, height int) []row {
	title := theme.Spread(theme.Line{theme.S(t.Heading, " "+s.title)}, s.remark, width-1)
	return append([]row{{line: title, click: s.click}}, s.rows(height)...)
}

// advice is the row of an empty list. In a narrow sidebar only its key is left.
func advice(line theme.Line, width int) row {
	if line.Width() >= width {
		line = line[:min(len(line), 1)]
	}
	return row{line: slices.Concat(theme.Line{theme.Space(1)}, line)}
}
