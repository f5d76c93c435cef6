package statusbar

import (
	"slices"
	"strconv"

	"ragtime/tui/theme"
)

const widestWindowName = 18

func (w Window) label() string {
	label := " " + strconv.Itoa(w.Index) + ":" + theme.Truncate(w.Name, widestWindowName)
	if w.Current {
		label += "*"
	}
	return label + w.Marks
}

func (w Window) width() int { return theme.Line{{Text: w.label()}}.Width() }

// windowList draws the windows from column x on, in at most room cells. If
// they do not fit, those furthest from the current one give way to "…".
func (b *Bar) windowList(t *theme.Theme, windows []Window, x, room int) theme.Line {
	from, to := around(windows, room)
	if from == to {
		return nil
	}
	var line theme.Line
	if from > 0 {
		line = append(line, theme.S(t.Muted, " …"))
	}
	for _, w := range windows[from:to] {
		style := t.Muted
		if w.Current {
			style = t.Heading
		} else if w.Bell {
			style = t.Warn
		}
		start := x + line.Width()
		b.spots = append(b.spots, spot{start, start + w.width(), []string{"window", "select", strconv.Itoa(w.Index)}})
		line = append(line, theme.S(style, w.label()))
	}
	if to < len(windows) {
		line = append(line, theme.S(t.Muted, " …"))
	}
	return line
}

func around(windows []Window, room int) (from, to int) {
	current := max(slices.IndexFunc(windows, func(w Window) bool { return w.Current }), 0)
	for to = len(windows); from < to && listWidth(windows, from, to) > room; {
		if current-from > to-1-current {
			from++
		} else {
			to--
		}
	}
	return from, to
}

func listWidth(windows []Window, from, to int) int {
	width := 2 * (min(from, 1) + min(len(windows)-to, 1))
	for _, w := range windows[from:to] {
		width += w.width()
	}
	return width
}

// leastWindowsWidth is the room that the current window alone takes.
func leastWindowsWidth(windows []Window) int {
	if i := slices.IndexFunc(windows, func(w Window) bool { return w.Current }); i >= 0 {
		return listWidth(windows, i, i+1)
	}
	return 0
}
