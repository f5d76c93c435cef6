package board

import (
	"fmt"
	"slices"
	"strconv"

	"ragtime/tui/records"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const (
	headingRows = 2
	titleRows   = 3 // at most
)

// column draws a heading and the cards that fit. The gap above the first and
// below the last says how many more there are.
func (b *Board) column(t *theme.Theme, index, x, width, height int) []theme.Line {
	c, selected := b.shelf.Columns[index], b.shelf.SelectedIn(index)
	card := func(row int) []theme.Line { return cardLines(t, c.Cards[row], width, row == selected) }
	top := view.Clamp(b.tops[c.Name], len(c.Cards))
	if selected >= 0 {
		top = max(min(top, selected), highestWith(selected, height-headingRows, card))
	}
	if len(c.Cards) > 0 {
		top = min(top, highestWith(len(c.Cards)-1, height-headingRows, card))
	}
	b.tops[c.Name] = top
	lines := []theme.Line{heading(t, c, width), more(t, "↑", top)}
	row := top
	for ; row < len(c.Cards); row++ {
		rows, ref := card(row), c.Cards[row].Key
		if row > top && len(lines)+len(rows) > height {
			break
		}
		b.spots.add(x, theme.TitleRows+len(lines), width, len(rows), func() { b.shelf.Follow(ref) })
		lines = append(lines, rows...)
	}
	lines[len(lines)-1] = more(t, "↓", c.Count-row)
	return lines
}

// highestWith is the first card that can be on top while the card in row last is still whole.
func highestWith(last, height int, card func(row int) []theme.Line) int {
	top := last
	for height -= len(card(last)); top > 0; top-- {
		if height -= len(card(top - 1)); height < 0 {
			break
		}
	}
	return top
}

func more(t *theme.Theme, arrow string, count int) theme.Line {
	if count <= 0 {
		return nil
	}
	return theme.Line{theme.S(t.Muted, fmt.Sprintf("  %s %d more", arrow, count))}
}

func heading(t *theme.Theme, c records.Column, width int) theme.Line {
	line := theme.Line{theme.Space(1), theme.S(t.Directory(c.Name).Style.Bold(true), c.Name)}
	if c.Number > 0 {
		line[0] = theme.S(t.Key, " "+strconv.Itoa(c.Number)+":")
	}
	if c.Count == 0 {
		return line
	}
	count := theme.Line{theme.S(t.Muted, " "+c.Tally())}
	return append(line.Truncate(width-count.Width()), count...)
}

// cardLines is the title, the holder, its pull request, why it waits, what has come of it, and a gap.
func cardLines(t *theme.Theme, card records.Card, width int, selected bool) []theme.Line {
	lines := card.Heading(t).Fold(width-2, titleRows)
	if holder := card.Holder(); holder != "" {
		lines = append(lines, theme.Line{theme.S(t.Accent, holder)})
	}
	if pr := records.PullRequest(t, card.Task.PR); pr != nil {
		lines = append(lines, pr.Fold(width-2, 2)...)
	}
	lines = append(lines, card.Why(t).Fold(width-2, 2)...)
	lines = append(lines, card.Brief(t).Fold(width-2, 3)...)
	for i, line := range lines {
		lines[i] = t.Row(line, width, selected && i == 0)
		if selected && i > 0 {
			lines[i] = lines[i].On(t.Selected)
		}
	}
	return slices.Concat(lines, []theme.Line{nil})
}
