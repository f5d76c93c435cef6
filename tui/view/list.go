package view

import "ragtime/tui/theme"

// List is the chosen row and the scrolling of a list whose entries its view keeps.
type List struct {
	Chosen int
	scroll Scroll
	height int
}

// Height is how many rows the last Render had.
func (l *List) Height() int { return l.height }

// Step moves the choice in a list of n entries.
func (l *List) Step(rows, n int) { l.Chosen = Clamp(l.Chosen+rows, n) }

// Click chooses the entry in row y of the last Render, if there is one.
func (l *List) Click(y, n int) (hit bool) {
	i := l.scroll.Top() + y
	if hit = y >= 0 && y < l.height && i < n; hit {
		l.Chosen = i
	}
	return hit
}

// Keep chooses the entry that was chosen before the list changed, or else stays in place.
func (l *List) Keep(n int, wasChosen func(i int) bool) {
	for i := range n {
		if wasChosen(i) {
			l.Chosen = i
			return
		}
	}
	l.Step(0, n)
}

// Render draws exactly height rows of a list of n entries.
func (l *List) Render(t *theme.Theme, n, width, height int, entry func(i int) theme.Line) []theme.Line {
	l.height = max(height, 0)
	rows := make([]theme.Line, l.height)
	from, to := l.scroll.Window(l.Chosen, n, l.height)
	for i := from; i < to; i++ {
		rows[i-from] = t.Row(entry(i), width, i == l.Chosen)
	}
	return rows
}
