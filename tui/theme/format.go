package theme

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
)

// Clock is a moment as the time of day, with the date if that is not today.
// Unlike "3 minutes ago" it stays true with no timer to redraw it.
func Clock(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return at.Format("Jan _2 15:04")
	}
	return at.Format(time.TimeOnly)
}

// Dollars is a cost, as in "$2.10".
func Dollars(amount float64) string { return fmt.Sprintf("$%.2f", amount) }

// Usage is what an agent has reported, in the order in which it is worth the room. A figure that is still zero is left out.
func (t *Theme) Usage(costUSD, contextPercent *float64, model string) (figures []Span) {
	const nearlyFull = 80
	if costUSD != nil && *costUSD > 0 {
		figures = append(figures, S(t.Muted, Dollars(*costUSD)))
	}
	if contextPercent != nil && *contextPercent >= 1 {
		style := t.Muted
		if *contextPercent >= nearlyFull {
			style = t.Warn
		}
		figures = append(figures, S(style, fmt.Sprintf("%.0f%% context", *contextPercent)))
	}
	if model != "" {
		figures = append(figures, S(t.Muted, model))
	}
	return figures
}

// Size is how much some work changes, or nil for nothing.
func (t *Theme) Size(files, added, removed int) Line {
	switch {
	case added+removed > 0:
		return Line{S(t.Good, fmt.Sprintf("+%d", added)), S(t.Bad, fmt.Sprintf(" -%d", removed))}
	case files > 0:
		return Line{S(t.Muted, "changed")}
	}
	return nil
}

// Press is the advice in an empty list, as in "n adds one".
func (t *Theme) Press(key, does string) Line {
	if key == "" {
		return nil
	}
	return Line{S(t.Key, key), S(t.Muted, " "+does)}
}

// Rule is a horizontal line.
func (t *Theme) Rule(width int) Span { return S(t.Border, strings.Repeat("─", max(width, 0))) }

// Row fits a list's entry to width, after a gutter of two cells that marks the chosen one.
func (t *Theme) Row(line Line, width int, chosen bool) Line {
	if !chosen {
		return slices.Concat(Line{Space(2)}, line).Fit(width)
	}
	return slices.Concat(Line{S(t.Accent, "▸ ")}, line).Fit(width).On(t.Selected)
}

// TitleRows is the height of a Title.
const TitleRows = 2

// Title is the rows at the top of a view that fills the screen.
func (t *Theme) Title(name string, left, right Line, width int) []Line {
	left = slices.Concat(Line{S(t.Heading, " "+name+"  ")}, left)
	return []Line{Spread(left, append(slices.Clip(right), Space(1)), width), {t.Rule(width)}}
}

// Paragraph is Wrap in one style.
func Paragraph(style lipgloss.Style, text string, width int) []Line {
	var lines []Line
	for _, row := range Wrap(text, width) {
		lines = append(lines, Line{{Text: row, Style: style}})
	}
	return lines
}

// Excerpt is the first rows of a Paragraph, at a cost that does not grow with the text.
func Excerpt(style lipgloss.Style, text string, width, height int) []Line {
	const bytesPerCell = 8
	lines := Paragraph(style, text[:min(len(text), max(width*height*bytesPerCell, 0))], width)
	return lines[:max(min(len(lines), height), 0)]
}

// Indent moves lines to the right.
func Indent(lines []Line, cells int) []Line {
	moved := make([]Line, len(lines))
	for i, line := range lines {
		moved[i] = slices.Concat(Line{Space(cells)}, line)
	}
	return moved
}

// Clip cuts lines to a rectangle.
func Clip(lines []Line, width, height int) []Line {
	clipped := make([]Line, max(min(len(lines), height), 0))
	for i := range clipped {
		clipped[i] = lines[i].Truncate(width)
	}
	return clipped
}

// Beside joins columns of lines, each fitted to its width, into height rows.
func Beside(columns [][]Line, widths []int, between Span, height int) []Line {
	rows := make([]Line, max(height, 0))
	for y := range rows {
		for i, column := range columns {
			if i > 0 {
				rows[y] = append(rows[y], between)
			}
			var line Line
			if y < len(column) {
				line = column[y]
			}
			rows[y] = append(rows[y], line.Fit(widths[i])...)
		}
	}
	return rows
}
