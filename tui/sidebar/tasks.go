package sidebar

import (
	"slices"
	"strconv"

	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

func (s *Sidebar) taskSection(t *theme.Theme, width int) section {
	sec := section{title: "TASKS", remark: s.tasks.Scope(t), click: func() { s.Enter("") }}
	if s.tasks.Total() == 0 || s.tasks.Err != nil {
		key := "n"
		if !s.active {
			key = s.host.KeyFor("tasks") + ", n"
		}
		return sec.fixed(advice(s.tasks.Empty(t, key), width))
	}
	groups, wants := s.groups(t, true)
	sec.wants, sec.rows = wants, func(height int) []row {
		if wants > height {
			groups, _ = s.groups(t, false)
		}
		return s.taskRows(t, groups, width, height)
	}
	return sec
}

// groups is the states that have tasks, and the rows that they take. Unless it is
// roomy, only the selected task and those that are held up get more than their title.
func (s *Sidebar) groups(t *theme.Theme, roomy bool) (groups []group, rows int) {
	for i, column := range s.tasks.Columns {
		if column.Count > 0 {
			g := s.group(t, i, roomy)
			groups, rows = append(groups, g), rows+1+len(g.slots)
		}
	}
	return groups, rows
}

// group is the tasks of one state. Only the rows that are shown get drawn.
type group struct {
	records.Column
	slots []slot
	// first and last are the slots of the selected task, or -1.
	first, last int
}

// slot is one row of a task: its title, or a remark on it.
type slot struct {
	card   records.Card
	remark theme.Line
}

func (s *Sidebar) group(t *theme.Theme, index int, roomy bool) group {
	g := group{Column: s.tasks.Columns[index], first: -1, last: -1}
	if s.isFolded(g) {
		return g
	}
	for i, card := range g.Cards {
		first := len(g.slots)
		g.slots = append(g.slots, slot{card: card})
		why, brief, selected := card.Why(t), card.Brief(t), s.active && i == s.tasks.SelectedIn(index)
		if pr := records.PullRequest(t, card.Task.PR); pr != nil {
			g.slots = append(g.slots, slot{card, pr})
		}
		if why != nil && (roomy || selected || card.Task.IsHeldUp()) {
			g.slots = append(g.slots, slot{card, why})
		}
		if brief != nil && (roomy || selected) {
			g.slots = append(g.slots, slot{card, brief})
		}
		if selected {
			g.first, g.last = first, len(g.slots)-1
		}
	}
	return g
}

// isFolded keeps the sidebar about now: done tasks show only in the task list.
func (s *Sidebar) isFolded(g group) bool { return g.Name == task.Done && !s.active }

func (s *Sidebar) choose(card records.Card) {
	if !s.active {
		s.Enter("")
	}
	s.tasks.Follow(card.Key)
}

func (s slot) draw(t *theme.Theme, width int, selected bool) theme.Line {
	if s.remark != nil {
		line := append(theme.Line{theme.Space(4)}, s.remark...).Truncate(width - 1)
		if selected {
			return line.Fit(width).On(t.Selected)
		}
		return line
	}
	title := append(theme.Line{theme.Space(1)}, s.card.Heading(t)...)
	// The owner's own row names the task, so the title comes first here.
	owner := theme.Line{theme.S(t.Muted, s.card.Holder())}
	if s.card.Holder() != "" && title.Width()+1+owner.Width() <= width-3 && s.card.Data.Text("state") != task.Done {
		title = theme.Spread(title, owner, width-3)
	}
	return t.Row(title.Truncate(width-3), width, selected)
}

// shareRows divides room among the states. It serves the selected task, then
// what is active up to half, then all that is unfinished evenly, then the rest.
func shareRows(groups []group, room int) []int {
	got := make([]int, len(groups))
	half := room / 2
	for _, upTo := range []func(group) int{
		func(g group) int { return only(g.first >= 0, g.last-g.first+1) },
		func(g group) int { return only(g.Name == task.Active, min(len(g.slots), half)) },
		func(g group) int { return only(g.Name != task.Done || g.first >= 0, len(g.slots)) },
		func(g group) int { return len(g.slots) },
	} {
		wants := make([]int, len(groups))
		for i, g := range groups {
			wants[i] = upTo(g) - got[i]
		}
		for i, rows := range view.Share(room, wants...) {
			got[i] += rows
			room -= rows
		}
	}
	return got
}

func only(when bool, rows int) int {
	if when {
		return rows
	}
	return 0
}

func (s *Sidebar) taskRows(t *theme.Theme, groups []group, width, height int) []row {
	got := shareRows(groups, max(height-len(groups), 1))
	var rows []row
	selected := -1
	for i, g := range groups {
		if s.scrolls[g.Name] == nil {
			s.scrolls[g.Name] = &view.Scroll{}
		}
		if g.first >= 0 {
			s.scrolls[g.Name].Window(g.last, len(g.slots), got[i])
		}
		from, to := s.scrolls[g.Name].Window(g.first, len(g.slots), got[i])
		rows = append(rows, s.stateRow(t, g, width, to-from < len(g.slots) || len(g.Cards) < g.Count))
		if g.first >= 0 {
			selected = len(rows) + g.first - from
		}
		for n := from; n < to; n++ {
			slot := g.slots[n]
			rows = append(rows, row{
				line:  slot.draw(t, width, n >= g.first && n <= g.last),
				click: func() { s.choose(slot.card) }, scroll: s.scrolls[g.Name],
			})
		}
	}
	from, to := new(view.Scroll).Window(selected, len(rows), height)
	return rows[from:to]
}

func (s *Sidebar) stateRow(t *theme.Theme, g group, width int, cut bool) row {
	count := " " + g.Tally()
	if cut && !s.isFolded(g) {
		count += " …"
	}
	mark := t.Directory(g.Name)
	sign := theme.S(mark.Style, mark.Glyph+" ")
	if s.active && g.Number > 0 { // the key that moves a task here, with a colon so that it does not read as a count
		sign = theme.S(t.Key, strconv.Itoa(g.Number)+":")
	}
	line := theme.Line{theme.Space(1), sign, theme.S(mark.Style, mark.Word), theme.S(t.Muted, count)}
	if key := s.host.KeyFor("check-log"); g.Name == task.Checking && !s.active && key != "" {
		hint := t.Press(key, "log")
		if line.Width()+hint.Width()+2 > width {
			hint = hint[:1]
		}
		return row{line: theme.Spread(line, hint, width-1), click: func() { s.run("check-log") }}
	}
	if g.Name == task.Inbox && slices.ContainsFunc(s.sessions, agent.Session.TakesTasks) {
		line = theme.Spread(line, theme.Line{theme.S(t.Muted, task.InboxWaits)}, width-1)
	}
	return row{line: line, click: func() { s.Enter("") }, scroll: s.scrolls[g.Name]}
}
