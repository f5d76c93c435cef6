package mail

import (
	"errors"
	"strings"

	"ragtime/cmd/app"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/tui/dialog"
	"ragtime/tui/pager"
	"ragtime/tui/picker"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// Post is what the human does with mail.
type Post struct {
	App  *app.App
	Host view.Host
}

// Read shows a whole message. One to the human is then read.
func (p Post) Read(m Message) {
	p.MarkRead(m)
	pager.Note{
		Heading: m.Route(p.Host.Theme(), view.Far).String(),
		Body:    pager.Text(m.Text),
		Actions: p.replyKey(m),
	}.Show(p.Host)
}

// MarkRead moves a message to the human out of their inbox.
func (p Post) MarkRead(m Message) {
	if m.unread() {
		p.Host.Fail(p.App.Score.Rename(app.AtUI, m.pathIn(inbox), m.pathIn(read), true))
	}
}

// other is the session that wrote a message or, if the human did, that it is for. It may be zero.
func (p Post) other(m Message) agent.Session {
	name := m.From
	if name == score.Human || m.IsBrief() {
		name = m.To
	}
	session, _ := p.App.Agents.Get(name)
	return session
}

// replyKey writes to the other party, for as long as it takes mail.
func (p Post) replyKey(m Message) view.Bindings {
	other := p.other(m)
	if other.ShellID == "" || !other.Live() {
		return nil
	}
	return view.Bindings{view.Bind("r", "reply", func() {
		if current, ok := At(p.App.Score, m.path()); ok {
			p.MarkRead(current)
		}
		p.Write("", other.Name)
	})}
}

func (p Post) compose() {
	t := p.Host.Theme()
	var agents []string
	var choices, shells []picker.Choice
	for _, s := range p.App.Agents.List() {
		switch choice := picker.Session(t, s); {
		case !s.Live():
		case s.Acts():
			agents, choices = append(agents, s.Name), append(choices, choice)
		default:
			shells = append(shells, choice)
		}
	}
	if len(agents) > 1 {
		choices = append(choices, picker.Choice{Name: everyone, Remark: theme.S(t.Muted, "every agent")})
	}
	if choices = append(choices, shells...); len(choices) == 0 {
		p.Host.Fail(errors.New("there is no session to write to"))
		return
	}
	picker.Show(p.Host, "Write to", choices, func(to string) {
		if to == everyone {
			p.Write("", agents...)
		} else {
			p.Write("", to)
		}
	})
}

// Write asks for the text. For those that it does not reach the prompt comes
// back with it, so nothing typed is lost.
func (p Post) Write(initial string, to ...string) {
	dialog.Compose(p.Host, "to "+strings.Join(to, ", "), initial, func(text string) {
		if strings.TrimSpace(text) == "" {
			return
		}
		var missed []string
		for _, name := range to {
			if _, err := p.App.Send(app.AtUI, name, text, false); err != nil {
				missed = append(missed, name)
				p.Host.Fail(err)
			}
		}
		if missed != nil {
			p.Write(text, missed...)
		}
	})
}

func (p Post) remove(m Message) { p.Host.Fail(p.App.Score.Remove(app.AtUI, m.path())) }

func (p Post) undo() {
	_, err := p.App.Score.Undo(app.AtUI, 0)
	p.Host.Fail(err)
}
