package statusbar

import (
	"fmt"

	"ragtime/tui/theme"
)

// mostFailureRows keeps a rule's long reason from covering the screen.
const mostFailureRows = 5

// Problem is something about the set-up that the user should mend or answer.
type Problem struct {
	Text string
	// Broken marks a mistake, as against something that is only missing.
	Broken bool
	// Command, if set, answers the problem, and Does says how.
	Command, Does string
}

func (b *Bar) problem(t *theme.Theme, problems []Problem, width int) theme.Line {
	first := problems[0]
	left := theme.Line{theme.S(t.Warn, " ! "+first.Text)}
	if first.Broken {
		left = theme.Line{theme.S(t.Bad, " × "+first.Text)}
	}
	var right theme.Line
	switch key := b.host.KeyFor("problems"); {
	case first.Command != "":
		right = t.Press(b.host.KeyFor(first.Command), first.Does+" ")
	case len(problems) > 1:
		right = t.Press(key, fmt.Sprintf("+%d ", len(problems)-1))
	case left.Width() > width:
		right = t.Press(key, "")
	}
	return theme.Spread(left, right, width).On(t.Bar)
}

func failure(t *theme.Theme, reason string, width int) []theme.Line {
	lines := theme.Excerpt(t.Text, reason, width-4, mostFailureRows)
	for i, line := range lines {
		sign := "   "
		if i == 0 {
			sign = " × "
		}
		lines[i] = append(theme.Line{theme.S(t.Text, sign)}, line...).Fit(width).On(t.BadChip)
	}
	return lines
}
