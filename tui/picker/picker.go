// Package picker is a popup that asks for one of a few choices.
package picker

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"ragtime/mux/agent"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const widest = 56

// Choice is one entry: its value, and a remark shown beside it.
type Choice struct {
	Name   string
	Remark theme.Span
}

// Session is the choice of a session, with its state and its task.
func Session(t *theme.Theme, s agent.Session) Choice {
	remark := t.Agent(string(s.State)).Label()
	if s.Task != "" {
		remark = theme.S(remark.Style, remark.Text+", has "+s.Task)
	}
	return Choice{Name: s.Name, Remark: remark}
}

type picker struct {
	host    view.Host
	title   string
	choices []Choice
	done    func(name string)
	list    view.List
}

// Show asks for one of choices, of which there is at least one, and calls done
// unless the user cancels.
func Show(host view.Host, title string, choices []Choice, done func(name string)) {
	host.Push(&picker{host: host, title: title, choices: choices, done: done})
}

func (*picker) Placement() view.Placement { return view.Popup }
func (p *picker) Hints() []view.Hint      { return p.keys().Hints() }

func (p *picker) keys() view.Bindings {
	return slices.Concat(view.Motion(10, p.step), view.Bindings{
		view.Bind("enter", "choose", p.choose),
		view.Bind("esc q", "cancel", func() { p.host.Close(p) }),
	})
}

func (p *picker) step(rows int) { p.list.Step(rows, len(p.choices)) }

func (p *picker) choose() {
	p.host.Close(p)
	p.done(p.choices[p.list.Chosen].Name)
}

func (p *picker) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		p.keys().Press(msg)
	case tea.MouseWheelMsg:
		p.step(view.Wheel(msg))
	case tea.MouseClickMsg:
		if p.list.Click(msg.Y-1, len(p.choices)) {
			p.choose()
		}
	}
	return nil
}

func (p *picker) Render(width, height int) string {
	t := p.host.Theme()
	width = min(width, widest)
	lines := p.list.Render(t, len(p.choices), width-4, min(len(p.choices), height-2), func(i int) theme.Line {
		return theme.Spread(theme.Line{theme.S(t.Text, p.choices[i].Name)}, theme.Line{p.choices[i].Remark}, width-7)
	})
	return theme.Render(theme.Clip(t.Frame(p.title, lines, width), width, height))
}
