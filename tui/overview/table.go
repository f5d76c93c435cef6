package overview

import (
	"slices"
	"time"

	"ragtime/cmd/repo/project"
	"ragtime/cmd/team/overview"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/tui/mail"
	"ragtime/tui/records"
	"ragtime/tui/theme"
)

// The columns, which the agents and the queue share so that they line up.
const (
	whoColumn = iota
	projectColumn
	stateColumn
	ageColumn
	titleColumn
	changesColumn
	prColumn
	costColumn
	columns
	// remarkCell has what the title leaves of its column.
	remarkCell = columns
)

const (
	gap        = 2
	leastTitle = 20
	// Under oneRowWidth, as on a phone, an entry takes two rows.
	oneRowWidth = 64
)

// entry is the cells of an agent or a task.
type entry [columns + 1]theme.Line

// title has the remark after it, if enough of that fits to tell something.
func (e *entry) title(width int) theme.Line {
	const leastRemark = 12
	if e[titleColumn].Width()+gap+leastRemark > width {
		return e[titleColumn]
	}
	return joined(e[titleColumn], e[remarkCell])
}

func (v *Overview) agentEntry(t *theme.Theme, a overview.Agent) (e entry) {
	mark, name, words := t.Agent(a.Shown()), t.Strong, t.Text
	if !a.Live() {
		name, words = t.Muted, t.Muted
	}
	e[whoColumn] = theme.Line{theme.S(name, a.Name)}
	if a.Unread > 0 {
		e[whoColumn] = append(e[whoColumn], theme.Space(1), mail.Badge(t, a.Unread))
	}
	mark.Word = a.Doing()
	e[stateColumn] = theme.Line{mark.Label()}
	e[ageColumn] = theme.Line{theme.S(t.Muted, overview.Age(time.Since(a.Since)))}
	e[titleColumn] = theme.Line{theme.S(words, v.title(a))}
	if a.Task == "" && a.Work.ID != "" {
		e[titleColumn] = theme.Line{theme.S(t.Muted, "handed in: "+a.Work.Name())}
	} else if a.Work.Returned != nil {
		e[titleColumn] = append(theme.Line{theme.S(t.Warn, "↩ ")}, e[titleColumn]...)
	}
	if a.WantsAttention() {
		e[remarkCell] = theme.Line{theme.S(mark.Style.Bold(false), a.Remark())}
	} else if a.State == agent.Working {
		e[remarkCell] = theme.Line{theme.S(t.Muted, a.Remark())}
	}
	size := a.Size(v.sizes.Of(a.ShellID))
	e[changesColumn] = t.Size(size.Files, size.Added, size.Removed)
	if a.CostUSD != nil {
		e[costColumn] = cost(t, *a.CostUSD)
	}
	e[projectColumn], e[prColumn] = v.project(t, a.Project), records.PullRequest(t, a.Work.PR)
	return e
}

func (v *Overview) taskEntry(t *theme.Theme, its task.Task) (e entry) {
	e[whoColumn] = theme.Line{theme.S(t.Muted, its.Owner)}
	e[stateColumn] = theme.Line{records.Mark(t, its).Label()}
	e[ageColumn] = theme.Line{theme.S(t.Muted, overview.Age(time.Since(its.Updated)))}
	e[titleColumn] = theme.Line{theme.S(t.Text, its.Name())}
	e[remarkCell] = records.Card{Task: its}.Why(t)
	if d := its.Diffstat; d != nil {
		e[changesColumn] = t.Size(d.Files, d.Added, d.Removed)
	}
	e[projectColumn], e[prColumn], e[costColumn] = v.project(t, its.Project), records.PullRequest(t, its.PR), cost(t, its.CostUSD)
	return e
}

// project has a column only where there are several.
func (v *Overview) project(t *theme.Theme, root string) theme.Line {
	if !v.all.SeveralProjects {
		return nil
	}
	return theme.Line{theme.S(t.Muted, project.Name(root))}
}

func cost(t *theme.Theme, dollars float64) theme.Line {
	if dollars <= 0 {
		return nil
	}
	return theme.Line{theme.S(t.Muted, theme.Dollars(dollars))}
}

// table is the widths of the columns. One that has nothing in it, or no room, has none.
type table struct {
	widths [columns]int
	width  int
}

var headings = [columns]string{"AGENT", "PROJECT", "STATE", "FOR", "TASK", "CHANGES", "PULL REQUEST", "COST"}

func fit(entries []entry, width int) table {
	b := table{width: width}
	for column := range columns {
		for i := range entries {
			if cells := entries[i][column].Width(); cells > 0 {
				b.widths[column] = max(b.widths[column], cells, len(headings[column]))
			}
		}
	}
	b.widths[whoColumn], b.widths[projectColumn] = min(b.widths[whoColumn], max(width/5, 14)), min(b.widths[projectColumn], 14)
	room := func() int {
		left := width
		for column, cells := range b.widths {
			if cells > 0 && column != titleColumn {
				left -= cells + gap
			}
		}
		return left
	}
	if room() < leastTitle+gap*gap { // the number, in its colour, says most of it
		b.widths[prColumn] = min(b.widths[prColumn], len("#1234"))
	}
	for _, column := range []int{projectColumn, costColumn} {
		if room() < leastTitle {
			b.widths[column] = 0
		}
	}
	b.widths[titleColumn] = max(room(), 1)
	return b
}

func (b table) rowsPerEntry() int {
	if b.width < oneRowWidth {
		return 2
	}
	return 1
}

func (b table) heading(t *theme.Theme) theme.Line {
	var e entry
	for column, text := range headings {
		if column == prColumn && b.widths[column] < len(text) {
			text = "PR"
		}
		e[column] = theme.Line{theme.S(t.Muted, text)}
	}
	return t.Row(b.row(e), b.width+2, false)
}

// draw returns an entry's rows, with the gutter that marks the chosen one and a margin.
func (b table) draw(t *theme.Theme, e entry, chosen bool) []theme.Line {
	width := b.width + 3
	if b.rowsPerEntry() == 1 {
		return []theme.Line{t.Row(b.row(e), width, chosen)}
	}
	first := theme.Spread(joined(e[stateColumn].Fit(b.widths[stateColumn]), e[whoColumn]), joined(e[changesColumn], e[ageColumn]), b.width)
	right := e[prColumn]
	if right == nil {
		right = e[costColumn]
	}
	second := t.Row(theme.Spread(slices.Concat(theme.Line{theme.Space(2)}, e.title(b.width-right.Width()-3)), right, b.width), width, false)
	if chosen {
		second = second.On(t.Selected)
	}
	return []theme.Line{t.Row(first, width, chosen), second}
}

func (b table) row(e entry) (line theme.Line) {
	for column, cell := range e[:columns] {
		width := b.widths[column]
		switch {
		case width == 0:
			continue
		case column == titleColumn:
			cell = e.title(width)
		case column == prColumn && cell.Width() > width:
			cell = cell[:1]
		case column == ageColumn || column == costColumn || column == changesColumn:
			cell = slices.Concat(theme.Line{theme.Space(width - cell.Width())}, cell)
		}
		line = append(append(line, cell.Fit(width)...), theme.Space(gap))
	}
	return line[:max(len(line)-1, 0)]
}

// joined sets the cells that have something side by side.
func joined(cells ...theme.Line) (line theme.Line) {
	for _, cell := range cells {
		if cell.Width() > 0 {
			line = slices.Concat(line, theme.Line{theme.Space(min(line.Width(), gap))}, cell)
		}
	}
	return line
}
