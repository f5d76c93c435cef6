package board

import (
	"slices"
	"strings"

	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const (
	// A column with records gets at least narrowest cells, or else the board scrolls sideways.
	narrowest  = 12
	widest     = 60
	footerRows = 2
	tabsAfter  = " BOARD  "
)

// Render implements view.View.
func (b *Board) Render(width, height int) string {
	t := b.host.Theme()
	b.spots = nil
	scope := b.shelf.Scope(t)
	lines := t.Title("BOARD", b.tabs(t, width-len(tabsAfter)-scope.Width()-2), scope, width)
	lines = append(lines, b.columns(t, width, height-theme.TitleRows-footerRows)...)
	lines = append(lines, theme.Line{t.Rule(width)}, slices.Concat(theme.Line{theme.Space(1)}, b.footer(t)))
	return theme.Render(theme.Clip(lines, width, height))
}

// tabs drops namespaces from the left only if the one on show would not fit.
func (b *Board) tabs(t *theme.Theme, width int) theme.Line {
	roots := b.roots()
	for i := slices.Index(roots, b.shelf.Root()); i > 0; i-- {
		if (theme.Line{theme.S(t.Muted, " "+strings.Join(roots[:i+1], "  ")+" ")}).Width() <= width {
			break
		}
		roots = roots[1:]
	}
	var line theme.Line
	for _, root := range roots {
		tab := theme.S(t.Muted, " "+root+" ")
		if root == b.shelf.Root() {
			tab.Style = t.Chip
		}
		b.spots.add(len(tabsAfter)+line.Width(), 0, theme.Line{tab}.Width(), 1, func() { b.show(root) })
		line = append(line, tab)
	}
	return line
}

// footer has room for what a narrow column cuts off.
func (b *Board) footer(t *theme.Theme) theme.Line {
	card, ok := b.shelf.Selected()
	if !ok {
		return b.shelf.Empty(t, "n")
	}
	line := append(card.Heading(t).On(t.Strong), theme.Space(2))
	if why := card.Why(t); why != nil {
		line = append(append(line, why...), theme.Space(2))
	}
	return append(line, theme.S(t.Muted, card.Path))
}

func (b *Board) columns(t *theme.Theme, width, height int) []theme.Line {
	from, widths := b.widths(width)
	var columns [][]theme.Line
	x := 0
	for i, w := range widths {
		columns = append(columns, b.column(t, from+i, x, w, height))
		x += w + 1
	}
	return theme.Beside(columns, widths, theme.S(t.Border, "│"), height)
}

// widths picks the columns that fit, around the selected one. Room goes first
// to headings, then to columns with records, and what is left to the others.
func (b *Board) widths(width int) (from int, widths []int) {
	columns := b.shelf.Columns
	selected := -1
	for i := range columns {
		if b.shelf.SelectedIn(i) >= 0 {
			selected = i
		}
	}
	from, to := b.across.Window(selected, len(columns), max((width+1)/(narrowest+1), 1))
	room := width - (to - from - 1)
	widths = make([]int, to-from)
	grow := func(want func(records.Column) int) {
		wants := make([]int, len(widths))
		for i := range wants {
			wants[i] = want(columns[from+i]) - widths[i]
		}
		for i, got := range view.Share(room, wants...) {
			widths[i] += got
			room -= got
		}
	}
	filled := func(c records.Column, width int) int { return min(len(c.Cards), 1) * width }
	grow(func(c records.Column) int { return max(len(c.Name)+4, filled(c, narrowest)) })
	grow(func(c records.Column) int { return filled(c, widest/2) })
	grow(func(records.Column) int { return widest / 2 })
	grow(func(records.Column) int { return width })
	return from, widths
}
