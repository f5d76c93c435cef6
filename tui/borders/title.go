package borders

import (
	"fmt"
	"slices"
	"strings"

	"ragtime/mux/agent"
	"ragtime/tui/theme"
)

// Title is what a pane's title row tells.
type Title struct {
	Name string
	// Detail is what its program calls itself.
	Detail  string
	Session agent.Session
	// Ended says why the pane's command is no longer running.
	Ended   string
	Focused bool
	// Tags name this client's modes, such as "zoom".
	Tags []string
}

// line fits the title to width. Figures go first as it narrows, then the state's word, then the end of the name.
// The focused pane has a heavy rule, so that colour is not the only sign.
func (title Title) line(t *theme.Theme, width int) theme.Line {
	rule, ruleStyle, nameStyle := "─", t.Border, t.Text
	if title.Focused {
		rule, ruleStyle, nameStyle = "━", t.Focus, t.Heading
	}
	var tags theme.Line
	for _, tag := range title.Tags {
		tags = append(tags, theme.S(t.Chip, " "+tag+" "), theme.S(ruleStyle, rule))
	}
	tags = tags.Truncate(width * 2 / 3)
	room := width - tags.Width() - 1

	name := theme.Line{theme.S(nameStyle, " "+title.Name+" ")}
	long, short := title.state(t)
	line := slices.Concat(name, long)
	if line.Width() > room {
		line = slices.Concat(name.Truncate(room-short.Width()), short).Truncate(room)
	} else {
		for _, figure := range title.figures(t) {
			if part := (theme.Line{theme.S(ruleStyle, rule), theme.Space(1), figure, theme.Space(1)}); line.Width()+part.Width() <= room {
				line = append(line, part...)
			}
		}
		const leastDetail = 8
		if spare := room - line.Width() - 3; title.Detail != "" && title.Detail != title.Name && spare >= leastDetail {
			detail := theme.Line{theme.S(t.Muted, title.Detail)}.Truncate(spare)
			line = slices.Concat(line, theme.Line{theme.S(ruleStyle, rule), theme.Space(1)}, detail, theme.Line{theme.Space(1)})
		}
	}
	fill := strings.Repeat(rule, max(width-line.Width()-tags.Width(), 0))
	return slices.Concat(line, theme.Line{theme.S(ruleStyle, fill)}, tags)
}

func (title Title) state(t *theme.Theme) (long, short theme.Line) {
	mark := t.Agent(string(title.Session.State))
	if title.Ended != "" {
		mark = t.Agent(string(agent.Exited))
		mark.Word, mark.Style = title.Ended, t.Bad
	} else if title.Session.State == agent.Shell || title.Session.State == "" {
		return nil, nil
	} else if !title.Session.Until.IsZero() {
		mark.Word += " " + title.Session.Detail
	}
	return theme.Line{mark.Label(), theme.Space(1)}, theme.Line{mark.Span(), theme.Space(1)}
}

// figures come in the order in which they are worth the room.
func (title Title) figures(t *theme.Theme) []theme.Span {
	var figures []theme.Span
	s := title.Session
	if s.Unread > 0 {
		figures = append(figures, theme.S(t.Warn, fmt.Sprintf("%d unread", s.Unread)))
	}
	return append(figures, t.Usage(s.CostUSD, s.ContextPercent, s.Model)...)
}
