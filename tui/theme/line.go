package theme

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/clipperhouse/displaywidth"
)

// Span is clean text in one style. Make one with S.
type Span struct {
	Text  string
	Style lipgloss.Style
}

// S cleans text and gives it a style.
func S(style lipgloss.Style, text string) Span { return Span{Text: Clean(text), Style: style} }

// Space is n blank cells.
func Space(n int) Span { return Span{Text: strings.Repeat(" ", max(n, 0))} }

// Line is one row of the screen. It is measured and cut as text, and styled
// only by Render, so nothing in it can be taken for an escape sequence.
type Line []Span

// Width is the line's size in cells.
func (l Line) Width() int {
	width := 0
	for i := range l {
		width += cells(l[i].Text)
	}
	return width
}

// cells measures as the emulator does.
func cells(text string) int { return displaywidth.String(text) }

// Truncate cuts the line to at most width cells, marking a cut with "…".
func (l Line) Truncate(width int) Line {
	if width <= 0 {
		return nil
	}
	if l.Width() <= width {
		return l
	}
	room := width - 1
	for i, span := range l {
		size := cells(span.Text)
		if size > room {
			span.Text = displaywidth.TruncateString(span.Text, room, "") + "…"
			return append(l[:i:i], span)
		}
		room -= size
	}
	return l
}

// Fit cuts or pads the line to exactly width cells.
func (l Line) Fit(width int) Line {
	l = l.Truncate(width)
	if short := width - l.Width(); short > 0 {
		return slices.Concat(l, Line{Space(short)})
	}
	return slices.Clip(l)
}

// Fold breaks a line at the spaces of its last span, into at most rows lines
// of at most width cells.
func (l Line) Fold(width, rows int) []Line {
	if len(l) == 0 {
		return nil
	}
	lead, last := l[:len(l)-1], l[len(l)-1]
	space := strings.LastIndexByte(displaywidth.TruncateString(last.Text, max(width-lead.Width()+1, 0), ""), ' ')
	if rows <= 1 || space <= 0 || l.Width() <= width {
		return []Line{l.Truncate(width)}
	}
	first := append(slices.Clip(lead), Span{last.Text[:space], last.Style})
	return append([]Line{first}, Line{{last.Text[space+1:], last.Style}}.Fold(width, rows-1)...)
}

// Spread puts left and right at the two ends of exactly width cells. If both
// do not fit, each is sure of half.
func Spread(left, right Line, width int) Line {
	if right.Width() == 0 {
		return left.Fit(width)
	}
	right = right.Truncate(max(width/2, width-left.Width()-1))
	room := width - right.Width()
	return append(left.Truncate(room-1).Fit(room), right...)
}

// On lays the line over a background style, such as Theme.Selected.
func (l Line) On(background lipgloss.Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].Style = l[i].Style.Inherit(background)
	}
	return l
}

// String is the line without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Render is the line with its styles.
func (l Line) Render() string {
	var text strings.Builder
	for _, span := range l {
		if span.Text != "" {
			text.WriteString(span.Style.Render(span.Text))
		}
	}
	return text.String()
}

// Render joins lines into what a view's Render returns.
func Render(lines []Line) string {
	rows := make([]string, len(lines))
	for i, line := range lines {
		rows[i] = line.Render()
	}
	return strings.Join(rows, "\n")
}

// Frame draws a rounded box, width cells wide, around lines. A cell of padding
// on each side leaves width-4 for each line.
func (t *Theme) Frame(title string, lines []Line, width int) []Line {
	edge := func(left Line, corner string) Line {
		left = left.Truncate(width - 2)
		return append(left, S(t.Focus, strings.Repeat("─", max(width-1-left.Width(), 0))+corner))
	}
	box := []Line{edge(Line{S(t.Focus, "╭─"), S(t.Heading, " "+title+" ")}, "╮")}
	for _, line := range lines {
		box = append(box, slices.Concat(Line{S(t.Focus, "│ ")}, line.Fit(width-4), Line{S(t.Focus, " │")}))
	}
	return append(box, edge(Line{S(t.Focus, "╰")}, "╯"))
}
