// Package help is the overlay that lists the keys in force.
package help

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"ragtime/tui/keymap"
	"ragtime/tui/pager"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const (
	leastColumn = 32
	gutter      = 2
)

// Show opens the overlay.
func Show(host view.Host, keys *keymap.Keymap) {
	pager.Note{
		Heading: "Keys: press " + keys.Prefix + ", then",
		Body: func(t *theme.Theme, width int) []theme.Line {
			return slices.Concat(lay(t, commonGroups(keys), width), []theme.Line{nil}, lay(t, groups(keys), width))
		},
	}.Show(host)
}

// common is the command lines that come first, so that they are on the first screen of a small terminal.
var common = []struct {
	name  string
	lines []string
}{
	{"Every day", []string{"overview", "new-agent", "needs-you", "needs", "review", "tasks", "board", "messages", "palette"}},
	{"As in tmux", []string{"window new", "window select next", "window choose", "pane split right", "pane split down", "pane focus next", "pane zoom", "copy-mode", "detach"}},
}

func commonGroups(keys *keymap.Keymap) (all []group) {
	for _, c := range common {
		g := group{name: c.name}
		for _, line := range c.lines {
			var e entry
			for _, b := range keys.Bindings {
				if strings.Join(b.Words, " ") == line {
					e.keys, e.summary = append(e.keys, b.Key), b.Summary
				}
			}
			if e.keys != nil {
				g.entries = append(g.entries, e)
			}
		}
		all = append(all, g)
	}
	return all
}

func isCommon(b keymap.Binding) bool {
	for _, c := range common {
		if slices.Contains(c.lines, strings.Join(b.Words, " ")) {
			return true
		}
	}
	return false
}

type group struct {
	name    string
	entries []entry
}

// entry is the keys that one summary describes.
type entry struct {
	keys    []string
	summary string
}

// groups sorts the other bindings under their commands' headings, the smallest group first: the large ones are tmux's keys, which people know.
func groups(keys *keymap.Keymap) []group {
	var all []group
	for n, b := range slices.Concat(keys.Bindings, keys.Root) {
		name := cmp.Or(b.Command.Group, "Other")
		if n >= len(keys.Bindings) {
			name = "With no prefix"
		} else if isCommon(b) {
			continue
		}
		i := slices.IndexFunc(all, func(g group) bool { return g.name == name })
		if i < 0 {
			i, all = len(all), append(all, group{name: name})
		}
		g := &all[i]
		j := slices.IndexFunc(g.entries, func(e entry) bool { return e.summary == b.Summary })
		if j < 0 {
			j, g.entries = len(g.entries), append(g.entries, entry{summary: b.Summary})
		}
		g.entries[j].keys = append(g.entries[j].keys, b.Key)
	}
	slices.SortStableFunc(all, func(a, b group) int { return len(a.entries) - len(b.entries) })
	return all
}

// lay puts each group in the shortest of as many columns as fit.
func lay(t *theme.Theme, all []group, width int) []theme.Line {
	count := max((width+gutter)/(leastColumn+gutter), 1)
	width = (width - gutter*(count-1)) / count
	dealt, rows := make([][]group, count), make([]int, count)
	for _, g := range all {
		shortest := slices.Index(rows, slices.Min(rows))
		dealt[shortest] = append(dealt[shortest], g)
		rows[shortest] += len(g.entries) + 2
	}
	columns, height := make([][]theme.Line, count), 0
	for i, groups := range dealt {
		columns[i] = column(t, groups, width)
		height = max(height, len(columns[i]))
	}
	return theme.Beside(columns, slices.Repeat([]int{width}, count), theme.Space(gutter), height)
}

func column(t *theme.Theme, groups []group, width int) (lines []theme.Line) {
	keyWidth := 0
	for _, g := range groups {
		for _, e := range g.entries {
			keyWidth = min(max(keyWidth, lipgloss.Width(keymap.Label(e.keys))+1), width/3)
		}
	}
	for i, g := range groups {
		if i > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, theme.Line{theme.S(t.Strong, g.name)})
		for _, e := range g.entries {
			keys := theme.Line{theme.S(t.Key, keymap.Label(e.keys))}
			if keys.Width() >= keyWidth {
				lines, keys = append(lines, keys), nil
			}
			for _, row := range theme.Wrap(e.summary, width-keyWidth) {
				lines, keys = append(lines, append(keys.Fit(keyWidth), theme.S(t.Text, row))), nil
			}
		}
	}
	return lines
}
