// Package statusbar draws the bottom of the screen: windows, what needs the
// human, progress, cost, hints, and what has gone wrong.
package statusbar

import (
	"fmt"
	"slices"

	"ragtime/cmd/work/task"
	"ragtime/mux/attention"
	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// Window is an entry in the list of windows.
type Window struct {
	Index   int
	Name    string
	Current bool
	// Marks follow the name, and Bell makes it stand out.
	Marks string
	Bell  bool
}

// State is what the client knows.
type State struct {
	Windows []Window
	// Prefix is true from the prefix key until the next.
	Prefix bool
	// Mode names what has the keys, such as "copy", and Hints are its keys.
	Mode  string
	Hints []view.Hint
	// Flash is a passing remark, and Failure the reason for a refusal.
	Flash, Failure string
	// Status is what the user has asked for at the right, such as a clock. The first parts give way first.
	Status []string
	// Focused is the shell id of the focused pane.
	Focused string
}

// Facts is what the server knows.
type Facts struct {
	NeedsYou []attention.Item
	records.Progress
	CostUSD float64
	// Problems stay true until someone mends them. The first is shown.
	Problems []Problem
}

// Bar is the status bar of one client.
type Bar struct {
	host  view.Host
	spots []spot
}

// spot is some columns of the last Render, and the command that a click on them runs.
type spot struct {
	from, to int
	command  []string
}

// New returns a bar.
func New(host view.Host) *Bar { return &Bar{host: host} }

// CommandAt is what a click in column x runs, or nil.
func (b *Bar) CommandAt(x int) []string {
	if i := slices.IndexFunc(b.spots, func(s spot) bool { return x >= s.from && x < s.to }); i >= 0 {
		return b.spots[i].command
	}
	return nil
}

// add puts a part that takes clicks at the end of a line.
func (b *Bar) add(line, part theme.Line, command ...string) theme.Line {
	b.spots = append(b.spots, spot{line.Width(), line.Width() + part.Width(), command})
	return slices.Concat(line, part)
}

// Render returns the bar, under a row for a problem if there is one. A long
// failure takes further rows.
func (b *Bar) Render(s State, f Facts, width int) string {
	t := b.host.Theme()
	b.spots = nil
	var lines []theme.Line
	if len(f.Problems) > 0 {
		lines = append(lines, b.problem(t, f.Problems, width))
	}
	if s.Failure != "" {
		return theme.Render(append(lines, failure(t, s.Failure, width)...))
	}
	return theme.Render(append(lines, b.row(t, s, f, width).On(t.Bar)))
}

// row gives up, as room runs out: the first need's words, cost and progress, windows, and last hints.
func (b *Bar) row(t *theme.Theme, s State, f Facts, width int) theme.Line {
	hints, left := s.Hints, mode(t, s)
	if s.Prefix {
		hints = b.prefixHints()
	}
	chip := attentionChip(t, f.NeedsYou)
	right := b.right(t, s, hints, width-left.Width()-chip.Width()-1)
	room := width - left.Width() - chip.Width() - right.Width() - 1
	tally := tally(t, f, room-listWidth(s.Windows, 0, len(s.Windows)))
	if tally.Width()+leastWindowsWidth(s.Windows) > room {
		tally = nil
	}
	left = append(left, b.windowList(t, s.Windows, left.Width(), room-tally.Width())...)
	left = b.add(b.add(left, chip, "needs"), tally, "overview")
	if room = width - left.Width() - right.Width() - 2; len(f.NeedsYou) > 0 && len(hints) == 0 {
		left = b.add(left, b.firstItem(t, f.NeedsYou[0], room), "needs-you")
	}
	if left = left.Fit(width - right.Width()); len(hints) == 0 && s.Flash == "" {
		return b.add(left, right, "help")
	}
	return append(left, right...)
}

func mode(t *theme.Theme, s State) theme.Line {
	switch {
	case s.Prefix:
		return theme.Line{theme.S(t.Chip, " PREFIX ")}
	case s.Mode != "":
		return theme.Line{theme.S(t.Chip, " "+s.Mode+" ")}
	}
	return nil
}

func (b *Bar) right(t *theme.Theme, s State, hints []view.Hint, room int) theme.Line {
	switch {
	case s.Flash != "" && !s.Prefix:
		return append(theme.Line{theme.S(t.Accent, s.Flash)}.Truncate(room-2), theme.Space(1))
	case len(hints) > 0:
		return hintLine(t, hints, room)
	}
	parts := []theme.Line{append(t.Press(b.host.KeyFor("help"), "help"), theme.Space(1))}
	for _, text := range s.Status {
		parts = append(parts, theme.Line{theme.Space(1), theme.S(t.Text, text), theme.Space(1)})
	}
	for len(parts) > 1 && slices.Concat(parts...).Width() > room*3/5 {
		parts = parts[1:]
	}
	return slices.Concat(parts...).Truncate(room * 3 / 5)
}

func attentionChip(t *theme.Theme, items []attention.Item) theme.Line {
	if len(items) == 0 {
		return nil
	}
	verb := "need"
	if len(items) == 1 {
		verb = "needs"
	}
	return theme.Line{theme.Space(1), theme.S(t.WarnChip, fmt.Sprintf(" %d %s you ", len(items), verb))}
}

// tally is progress and cost, with as many of the states between as there is room for.
func tally(t *theme.Theme, f Facts, room int) theme.Line {
	var line, cost theme.Line
	if f.Total > 0 {
		style := t.Text
		if f.Done == f.Total {
			style = t.Good
		}
		line = append(line, theme.S(style, fmt.Sprintf("  %d/%d done", f.Done, f.Total)))
	}
	if f.CostUSD > 0 {
		cost = theme.Line{theme.S(t.Text, "  "+theme.Dollars(f.CostUSD))}
	}
	for _, tasks := range f.Between {
		more := append(line, theme.S(t.Muted, fmt.Sprintf(", %d %s", tasks.Count, task.StateWords(tasks.State))))
		if more.Width()+cost.Width() <= room {
			line = more
		}
	}
	return append(line, cost...)
}

// firstItem says where the key goes, or at least what the key is.
func (b *Bar) firstItem(t *theme.Theme, item attention.Item, room int) theme.Line {
	key := theme.Line{theme.Space(3), theme.S(t.Key, b.host.KeyFor("needs-you"))}
	const leastWords = 12
	switch {
	case room >= key.Width()+leastWords:
		return append(key, theme.S(t.Warn, " "+item.Describe())).Truncate(room)
	case room >= key.Width()+len(" go"):
		return append(key, theme.S(t.Muted, " go"))
	}
	return nil
}
