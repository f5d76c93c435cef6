package records

import (
	"cmp"
	"errors"
	"slices"

	"ragtime/mux/agent"
	"ragtime/tui/picker"
	"ragtime/tui/theme"
)

// give asks which agent gets a task. Those with nothing to do come first.
func (k Keys) give(card Card) {
	takers := slices.DeleteFunc(k.App.Agents.List(), func(s agent.Session) bool { return !s.Live() || !s.Acts() })
	if len(takers) == 0 {
		k.Host.Fail(errors.New("no agent is running to take it; start one with `rt sh new -- claude`"))
		return
	}
	slices.SortStableFunc(takers, func(a, b agent.Session) int { return cmp.Compare(busyness(a), busyness(b)) })
	var choices []picker.Choice
	for _, s := range takers {
		choices = append(choices, picker.Session(k.Host.Theme(), s))
	}
	picker.Show(k.Host, "Give "+theme.Truncate(card.Title, 40)+" to", choices, func(name string) {
		k.report(k.Host.Run("task", "give", "--", card.ID, name))
	})
}

func busyness(s agent.Session) int {
	switch {
	case s.Task != "":
		return 2
	case s.State != agent.Idle:
		return 1
	}
	return 0
}
