package sidebar

import (
	"slices"
	"strconv"

	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// doneShown is how many finished tasks are worth a row while nobody looks through them.
const doneShown = 3

func (s *Sidebar) taskSection(t *theme.Theme, width int) section {
	sec := section{title: "TASKS", remark: s.tasks.Scope(t), click: func() { s.Enter("") }}
	if s.tasks.Total() == 0 || s.tasks.Err != nil {
		key := "n"
		if !s.active {
			key = s.host.KeyFor("tasks") + ", n"
		}
		return sec.fixed(advice(s.tasks.Empty(t, key)))
	}
	var groups []group
	for i, column := range s.tasks.Columns {
		if column.Count > 0 {
			g := s.group(t, i, width)
			groups = append(groups, g)
			sec.wants += 1 + g.wants
		}
	}
	sec.rows = func(height int) []row { return s.taskRows(t, groups, height) }
	return sec
}

// group is the tasks of one state.
type group struct {
	records.Column
	rows  []row
	wants int
	// first and last are the rows of the selected task, or -1.
	first, last int
}

func (s *Sidebar) group(t *theme.Theme, index, width int) group {
	g := group{Column: s.tasks.Columns[index], first: -1, last: -1}
	for i, card := range g.Cards {
		selected := s.active && i == s.tasks.SelectedIn(index)
		if selected {
			g.first = len(g.rows)
		}
		for _, line := range cardLines(t, card, width, selected) {
			g.rows = append(g.rows, row{line, func() { s.choose(card) }})
		}
		if selected {
			g.last = len(g.rows) - 1
		}
	}
	if g.wants = len(g.rows); g.Name == "done" && !s.active {
		g.wants = min(g.wants, doneShown)
	}
	return g
}

func (s *Sidebar) choose(card records.Card) {
	if !s.active {
		s.Enter("")
	}
	s.tasks.Follow(card.Key)
}

func cardLines(t *theme.Theme, card records.Card, width int, selected bool) []theme.Line {
	title := card.Heading(t)
	// The owner's own row names the task, so the title comes first here.
	owner := theme.Line{theme.S(t.Muted, card.Holder())}
	if title.Width()+1+owner.Width() <= width-4 && card.Data.Text("state") != "done" {
		title = theme.Spread(title, owner, width-4)
	}
	lines := []theme.Line{t.Row(slices.Concat(theme.Line{theme.Space(1)}, title.Truncate(width-4)), width, selected)}
	if why := card.Why(t); why != nil {
		line := slices.Concat(theme.Line{theme.Space(5)}, why).Truncate(width - 1).Fit(width)
		if selected {
			line = line.On(t.Selected)
		}
		lines = append(lines, line)
	}
	return lines
}

// taskRows shares the height among the states. The selected task is served first.
func (s *Sidebar) taskRows(t *theme.Theme, groups []group, height int) []row {
	wants, selectedRows := make([]int, len(groups)), 0
	for i, g := range groups {
		wants[i] = g.wants
		if g.first >= 0 {
			selectedRows = g.last - g.first + 1
			wants[i] -= selectedRows
		}
	}
	got := view.Share(height-len(groups)-selectedRows, wants...)
	var rows []row
	selected := -1
	for i, g := range groups {
		if s.scrolls[g.Name] == nil {
			s.scrolls[g.Name] = &view.Scroll{}
		}
		if g.first >= 0 {
			got[i] += selectedRows
			s.scrolls[g.Name].Window(g.last, len(g.rows), got[i])
		}
		from, to := s.scrolls[g.Name].Window(g.first, len(g.rows), got[i])
		rows = append(rows, s.stateRow(t, g, to-from < len(g.rows) || len(g.Cards) < g.Count))
		if g.first >= 0 {
			selected = len(rows) + g.first - from
		}
		rows = append(rows, g.rows[from:to]...)
	}
	from, to := new(view.Scroll).Window(selected, len(rows), height)
	return rows[from:to]
}

func (s *Sidebar) stateRow(t *theme.Theme, g group, cut bool) row {
	count := " " + strconv.Itoa(g.Count)
	if cut {
		count += " …"
	}
	mark := t.Directory(g.Name)
	sign := mark.Span()
	if s.active { // the key that moves a task here
		sign = theme.S(t.Key, strconv.Itoa(g.Number))
	}
	return row{theme.Line{theme.Space(1), sign, theme.S(mark.Style, " "+mark.Word), theme.S(t.Muted, count)}, func() { s.Enter("") }}
}
