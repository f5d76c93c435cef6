package dialog

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

type confirm struct {
	host     view.Host
	question string
	yes      func()
}

// Confirm asks a question, and calls yes if the next key is y. Any other key is a no.
func Confirm(host view.Host, question string, yes func()) {
	host.Push(&confirm{host: host, question: question, yes: yes})
}

func (*confirm) Placement() view.Placement { return view.Line }

func (*confirm) Hints() []view.Hint { return nil }

func (c *confirm) Update(msg tea.Msg) tea.Cmd {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		c.host.Close(c)
		if strings.EqualFold(key.String(), "y") {
			c.yes()
		}
	}
	return nil
}

func (c *confirm) Render(width, _ int) string {
	const choices = " (y/n)"
	t := c.host.Theme()
	question := theme.Line{theme.S(t.WarnChip, " "+c.question+" ")}.Truncate(width - len(choices))
	return bar(t, append(question, theme.S(t.Key, choices)), nil, width)
}
