package board

import (
	"fmt"
	"slices"
	"strings"

	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const (
	// A column with records gets at least narrowest cells, or else the board scrolls sideways.
	// Empty ones are drawn only once each of those has roomy cells.
	narrowest  = 12
	roomy      = 32
	footerRows = 2
	tabsAfter  = " BOARD  "
)

// Render implements view.View.
func (b *Board) Render(width, height int) string {
	t := b.host.Theme()
	b.spots = nil
	scope := b.shelf.Scope(t)
	lines := t.Title("BOARD", b.tabs(t, width-len(tabsAfter)-scope.Width()-2), scope, width)
	shown := b.shown(width)
	lines = append(lines, b.columns(t, shown, b.widths(shown, width), height-theme.TitleRows-footerRows)...)
	lines = append(lines, b.beyond(t, shown, width), slices.Concat(theme.Line{theme.Space(1)}, b.footer(t)))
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
	for _, part := range []theme.Line{records.PullRequest(t, card.Task.PR), card.Why(t), card.Results(t)} {
		if part != nil {
			line = append(append(line, part...), theme.Space(2))
		}
	}
	return append(line, theme.S(t.Muted, card.Path))
}

// beyond is the rule under the columns, which names those that are out of sight: on either side, or for being empty.
func (b *Board) beyond(t *theme.Theme, shown []int, width int) theme.Line {
	from, to := 0, len(b.shelf.Columns)
	if len(shown) > 0 {
		from, to = shown[0], shown[len(shown)-1]+1
	}
	names := func(format string, columns []records.Column) theme.Line {
		var words []string
		for _, c := range columns {
			if c.Count > 0 {
				words = append(words, c.Name+" "+c.Tally())
			}
		}
		if words == nil {
			return nil
		}
		return theme.Line{theme.S(t.Muted, fmt.Sprintf(format, strings.Join(words, ", ")))}
	}
	left, right := names(" ← %s ", b.shelf.Columns[:from]), names(" %s → ", b.shelf.Columns[to:])
	var empty theme.Line
	for i, c := range b.shelf.Columns {
		if c.Count == 0 && !slices.Contains(shown, i) {
			empty = append(empty, heading(t, c, width)...)
		}
	}
	if empty = slices.Concat(theme.Line{t.Rule(1), theme.S(t.Muted, " empty:")}, empty, theme.Line{theme.Space(1)}); len(empty) > 3 {
		left = append(left, empty.Truncate(width-left.Width()-right.Width())...)
	}
	return slices.Concat(left, theme.Line{t.Rule(width - left.Width() - right.Width())}, right)
}

func (b *Board) columns(t *theme.Theme, shown, widths []int, height int) []theme.Line {
	var columns [][]theme.Line
	x := 0
	for i, w := range widths {
		columns = append(columns, b.column(t, shown[i], x, w, height))
		x += w + 1
	}
	return theme.Beside(columns, widths, theme.S(t.Border, "│"), height)
}

// shown picks the columns that fit. Empty ones give way first, and then those furthest from the selected one.
func (b *Board) shown(width int) (indexes []int) {
	need := -1
	for _, c := range b.shelf.Columns {
		need += 1 + wanted(c, roomy)
	}
	for i, c := range b.shelf.Columns {
		if c.Count > 0 || need <= width || b.shelf.Total() == 0 {
			indexes = append(indexes, i)
		}
	}
	fit := len(indexes)
	if need > width && b.shelf.Total() > 0 {
		fit = (width + 1) / (narrowest + 1)
	}
	selected := slices.IndexFunc(indexes, func(i int) bool { return b.shelf.SelectedIn(i) >= 0 })
	from, to := b.across.Window(selected, len(indexes), max(fit, 1))
	return indexes[from:to]
}

// wanted is the width of a column: its heading's if it is empty, and else filled.
func wanted(c records.Column, filled int) int {
	if c.Count == 0 {
		return len(c.Name) + len(" 1: ")
	}
	return filled
}

// widths gives an empty column only its heading's, unless all are empty. The others share the rest.
func (b *Board) widths(shown []int, width int) []int {
	wants := make([]int, len(shown))
	for i, column := range shown {
		if wants[i] = width; b.shelf.Total() > 0 {
			wants[i] = wanted(b.shelf.Columns[column], width)
		}
	}
	return view.Share(width-(len(shown)-1), wants...)
}
