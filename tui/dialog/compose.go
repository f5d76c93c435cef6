package dialog

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"ragtime/tui/theme"
	"ragtime/tui/view"
)

type composer struct {
	host  view.Host
	label string
	area  *Area
	done  func(string)
	x, y  int
}

// Compose is Prompt for text of any number of lines. It grows upward as they are written.
func Compose(host view.Host, label, initial string, done func(text string)) {
	host.Push(&composer{host: host, label: label, area: NewArea(initial), done: done})
}

func (*composer) Placement() view.Placement { return view.Line }

func (*composer) Hints() []view.Hint { return []view.Hint{accept, NewLine, cancel} }

func (c *composer) Cursor() (x, y int, ok bool) { return c.x, c.y, true }

func (c *composer) Update(msg tea.Msg) tea.Cmd {
	switch key, _ := msg.(tea.KeyPressMsg); {
	case key.String() == "enter":
		c.host.Close(c)
		c.done(c.area.Text())
	case Cancels(key):
		c.host.Close(c)
	default:
		c.area.Edit(msg)
	}
	return nil
}

func (c *composer) Rows(width int) int {
	return c.area.Rows(width - chip(c.host.Theme(), c.label, width).Width())
}

func (c *composer) Render(width, height int) string {
	t := c.host.Theme()
	left := chip(t, c.label, width)
	rows, x, y := c.area.Visible(width-left.Width(), height)
	c.x, c.y = left.Width()+x, y
	for i, text := range rows {
		var hints []view.Hint
		if i == len(rows)-1 {
			hints = c.Hints()
		}
		rows[i] = bar(t, slices.Concat(left, theme.Line{theme.S(t.Text, text)}), hints, width)
		left = theme.Line{theme.Space(left.Width())}
	}
	return strings.Join(rows, "\n")
}
