package overview

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/team/overview"
	"ragtime/mux/agent"
	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
	"ragtime/tui/viewkeys"
)

const (
	// From besideWidth on, the live screen is beside the lists, and not under them.
	besideWidth = 160
	// With fewer rows than leastScreen, a few words tell more than a part of the screen.
	leastScreen = 8
	wordsRows   = 2
)

// Render implements view.View.
func (v *Overview) Render(width, height int) string {
	t := v.host.Theme()
	v.pane, v.entryAt = nil, map[int]int{}
	lines, room := v.heading(t, width), height-theme.TitleRows
	switch {
	case v.err != nil:
		lines = append(lines, theme.Indent(theme.Paragraph(t.Bad, v.err.Error(), width-2), 1)...)
	case len(v.all.Agents)+len(v.all.Queue) == 0:
		lines = append(lines, append(theme.Line{theme.S(t.Muted, " No agent is running. ")}, t.Press("a", "starts one.")...))
	case len(v.agents)+len(v.queue) == 0:
		lines = append(lines, viewkeys.NoMatch(t))
	case width >= besideWidth:
		lines = append(lines, v.beside(t, width, room)...)
	default:
		lines = append(lines, v.stacked(t, width, room)...)
	}
	v.measure()
	return theme.Render(theme.Clip(lines, width, height))
}

// measure starts with the agents on show.
func (v *Overview) measure() {
	top := min(v.agentScroll.Top(), len(v.agents))
	var sessions []agent.Session
	for _, a := range slices.Concat(v.agents[top:], v.all.Agents) {
		sessions = append(sessions, a.Session)
	}
	v.sizes.Want(sessions)
}

func (v *Overview) heading(t *theme.Theme, width int) []theme.Line {
	left, total := v.search.Label(t), 0.0
	for i, part := range v.all.Tally() {
		style := t.Muted
		if strings.HasSuffix(part, "you") {
			style = t.Warn.Bold(true)
		}
		left = append(left, theme.S(t.Muted, ", "[:min(i, 1)*2]), theme.S(style, part))
	}
	for _, a := range v.all.Agents {
		if a.CostUSD != nil {
			total += *a.CostUSD
		}
	}
	right := theme.Line{theme.S(t.Muted, time.Now().Format("at 15:04"))}
	if width >= oneRowWidth {
		right = joined(cost(t, total), right)
	}
	return t.Title("OVERVIEW", left, right, width)
}

func (v *Overview) beside(t *theme.Theme, width, height int) []theme.Line {
	listWidth := min(width*3/5, max(width-101, 110))
	asks := 0
	if v.question.Open() {
		asks = min(v.question.Height(listWidth)+1, height/2)
	}
	left := v.lists(t, listWidth, height-max(asks, 1))
	if asks > 0 {
		left = append(left, v.asked(t, listWidth, height-len(left))...)
	} else {
		left = append(left, v.rule(t, nil, listWidth))
	}
	area := image.Rect(listWidth+1, theme.TitleRows, width, theme.TitleRows+max(height, 0))
	return theme.Beside([][]theme.Line{left, v.detail(t, area)}, []int{listWidth, area.Dx()}, theme.S(t.Border, "│"), height)
}

// stacked keeps the lists' height the same whichever row is chosen, unless a question needs more room.
func (v *Overview) stacked(t *theme.Theme, width, height int) []theme.Line {
	below := max(height-v.listsHeight(table{width: width - 3}), 1+wordsRows)
	if height >= 3*(leastScreen+2) && width >= oneRowWidth {
		below = max(below, leastScreen+2)
	}
	if v.question.Open() {
		below = max(below, min(v.question.Height(width)+1, height*3/5))
		lines := v.lists(t, width, height-below)
		lines = append(lines, v.asked(t, width, height-len(lines))...)
		if height-len(lines) > leastScreen && width >= oneRowWidth { // what led to the question helps to answer it
			lines = append(lines, v.detail(t, image.Rect(0, theme.TitleRows+len(lines), width, theme.TitleRows+height))...)
		}
		return lines
	}
	lines := v.lists(t, width, height-below)
	return append(lines, v.detail(t, image.Rect(0, theme.TitleRows+len(lines), width, theme.TitleRows+max(height, len(lines))))...)
}

// listsHeight is the rows that show every entry.
func (v *Overview) listsHeight(b table) int {
	return 2 - b.rowsPerEntry() + (len(v.agents)+len(v.queue))*b.rowsPerEntry() + min(len(v.queue), 1)
}

// lists draws the agents over the queue, which is sure of a quarter of the room.
func (v *Overview) lists(t *theme.Theme, width, height int) (lines []theme.Line) {
	var entries []entry
	for _, a := range v.agents {
		entries = append(entries, v.agentEntry(t, a))
	}
	for _, its := range v.queue {
		entries = append(entries, v.taskEntry(t, its))
	}
	b := fit(entries, width-3)
	if b.rowsPerEntry() == 1 {
		lines = append(lines, b.heading(t))
	}
	room := (height - len(lines) - min(len(v.queue), 1)) / b.rowsPerEntry()
	queueRoom := min(len(v.queue), max(room/4, room-len(v.agents), 1))
	if v.chosen >= len(v.agents) {
		queueRoom = min(len(v.queue), max(queueRoom, room/2))
	}
	v.page = room - queueRoom
	list := func(scroll *view.Scroll, first, n, room int, of string) {
		chosen := v.chosen - first
		if chosen >= n {
			chosen = -1
		}
		from, to := scroll.Window(chosen, n, room)
		for i := first + from; i < first+to; i++ {
			for _, row := range b.draw(t, entries[i], i == v.chosen) {
				v.entryAt[theme.TitleRows+len(lines)], lines = i, append(lines, row)
			}
		}
		if v.below = ""; to < n {
			v.below = fmt.Sprintf(" ↓ %d of %d %s ", n-to, n, of)
		}
	}
	list(&v.agentScroll, 0, len(v.agents), v.page, "agents")
	if len(v.queue) > 0 {
		left := theme.Line{theme.S(t.Heading, "QUEUE  "), theme.S(t.Muted, strings.Join(v.all.QueueTally(), ", "))}
		lines = append(lines, v.rule(t, left, width))
		list(&v.queueScroll, len(v.agents), len(v.queue), queueRoom, "tasks")
	}
	return lines
}

// rule has a caption, and says how many entries of the list above it are out of sight below.
func (v *Overview) rule(t *theme.Theme, caption theme.Line, width int) theme.Line {
	var more theme.Line
	if v.below != "" {
		more, v.below = theme.Line{theme.S(t.Muted, v.below), t.Rule(1)}, ""
	}
	var left theme.Line
	if caption != nil {
		left = slices.Concat(theme.Line{t.Rule(1), theme.Space(1)}, caption.Truncate(width-more.Width()-4), theme.Line{theme.Space(1)})
	}
	return slices.Concat(left, theme.Line{t.Rule(width - left.Width() - more.Width())}, more)
}

func (v *Overview) asked(t *theme.Theme, width, height int) []theme.Line {
	caption := v.rule(t, theme.Line{theme.S(t.Warn.Bold(true), v.agent().Name+" asks")}, width)
	return append([]theme.Line{caption}, v.question.Lines(t, width, height-1)...)
}

// detail is the chosen agent's live screen where there is room, and otherwise words about what is chosen.
func (v *Overview) detail(t *theme.Theme, area image.Rectangle) []theme.Line {
	a, width, height := v.agent(), area.Dx(), area.Dy()-1
	if its := v.task(); its.ID != "" {
		caption := v.rule(t, theme.Line{theme.S(t.Strong, its.Name())}, width)
		return append([]theme.Line{caption}, theme.Indent(records.Story(t, its, width-2, height), 1)...)
	}
	caption := theme.Line{theme.S(t.Strong, a.Name)}
	about := []theme.Span{theme.S(t.Muted, a.Agent), theme.S(t.Muted, cmp.Or(a.Work.Branch, a.Branch))}
	for _, part := range append(about, t.Usage(nil, a.ContextPercent, a.Model)...) {
		if longer := joined(caption, theme.Line{part}); longer.Width() <= width-16 {
			caption = longer
		}
	}
	lines := []theme.Line{v.rule(t, caption, width)}
	said := words(a, height)
	if pane, err := v.app.Pane(a.ShellID); err == nil && !pane.Info().Closed && height >= leastScreen && (width >= oneRowWidth || said == "") {
		v.pane, v.screen = pane, image.Rect(area.Min.X, area.Min.Y+1, area.Max.X, area.Max.Y)
		return lines
	}
	return append(lines, theme.Indent(theme.Excerpt(t.Text, said, width-2, height), 1)...)
}

// words is what the agent is at, or what it last said.
func words(a overview.Agent, rows int) string {
	if remark := a.Remark(); rows <= wordsRows || a.State != agent.Idle {
		return remark
	}
	return a.LastAnswer
}
