// Package question shows an agent's permission dialog inside a view, and answers it from there.
package question

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"ragtime/cmd/app"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/term/watch"
	"ragtime/tui/dialog"
	"ragtime/tui/pager"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

const (
	// repeatTime is longer than a keyboard waits before it repeats a key.
	repeatTime = time.Second
	// paintTime lets a CLI finish drawing before its dialog is read again.
	paintTime = 30 * time.Millisecond
)

// Panel is the question of the agent that a view has chosen, if it has one.
type Panel struct {
	App  *app.App
	Host view.Host

	session agent.Session
	asked   agent.Question
	// read is the token of the question that was last drawn whole.
	read      string
	pressedAt time.Time
	unwatch   func()
}

// painted says that the pane of an agent with a dialog has changed.
type painted struct{ panel *Panel }

// Follow ends a view's Update. A CLI draws its dialog after it has told of it, so the command waits for that.
func (p *Panel) Follow(session agent.Session, msg tea.Msg) tea.Cmd {
	if msg == (painted{p}) || session.ShellID != p.session.ShellID || session.State != agent.NeedsYou {
		p.Close()
	}
	if p.session, p.asked = session, (agent.Question{}); session.State != agent.NeedsYou {
		return nil
	}
	wait := p.watch()
	p.asked, _ = p.App.Agents.Question(session.ShellID) // one that cannot be answered from here is left to the pane
	return wait
}

func (p *Panel) watch() tea.Cmd {
	pane, err := p.App.Pane(p.session.ShellID)
	if err != nil || p.unwatch != nil {
		return nil
	}
	output, closed := watch.NewSignal(), make(chan struct{})
	cancel := pane.WatchOutput(func(*mux.Pane) { output.Raise() })
	p.unwatch = func() {
		cancel()
		close(closed)
	}
	return func() tea.Msg {
		select {
		case <-output:
			<-time.After(paintTime)
			return painted{p}
		case <-closed:
			return nil
		}
	}
}

// Close stops following the pane.
func (p *Panel) Close() {
	if p.unwatch != nil {
		p.unwatch()
		p.unwatch = nil
	}
}

// Open reports whether there is a question to answer.
func (p *Panel) Open() bool { return p.asked.Token != "" }

// Height is the rows that the whole question takes.
func (p *Panel) Height(width int) int { return len(p.text(p.Host.Theme(), width-2)) + 1 }

func (p *Panel) text(t *theme.Theme, width int) []theme.Line {
	return slices.DeleteFunc(theme.Paragraph(t.Text, p.asked.Text, width), func(l theme.Line) bool { return strings.TrimSpace(l.String()) == "" })
}

// Lines draws the question over its keys.
func (p *Panel) Lines(t *theme.Theme, width, height int) []theme.Line {
	lines, keys := p.text(t, width-2), slices.Concat(t.Press("y", "allow once   "), t.Press("n", "refuse   "), t.Press("N", "and say why"))
	if p.read = p.asked.Token; len(lines) >= height {
		p.read, lines, keys = "", lines[:max(height-1, 0)], slices.Concat(t.Press("y", "shows the rest   "), t.Press("n", "refuse"))
	}
	return theme.Indent(append(lines, keys), 1)
}

// Keys answer the question as it was drawn. One that has not been drawn whole is shown before it can be allowed.
func (p *Panel) Keys() view.Bindings {
	if !p.Open() {
		return nil
	}
	session, asked := p.session, p.asked
	reply := func(yes bool, reason string) {
		p.send(session, app.Reply{Token: asked.Token, Yes: yes, Reason: reason})
	}
	allow := view.Bind("y", "allow", func() { reply(true, "") }).Explain("allow what it asks, this once")
	refuse := view.Bind("n", "refuse", func() { reply(false, "") })
	if p.read != asked.Token {
		note := pager.Note{Heading: session.Name + " asks", Body: pager.Text(asked.Text), Actions: view.Bindings{p.unrepeated(allow), refuse}}
		allow.Do = func(string) { note.Show(p.Host) }
	}
	return view.Bindings{p.unrepeated(allow), p.unrepeated(refuse), view.Bind("N", "", func() {
		dialog.Compose(p.Host, "refuse, because", "", func(reason string) { reply(false, strings.TrimSpace(reason)) })
	}).Explain("refuse, and say why")}
}

// unrepeated keeps a key that is held down from answering the next question before it has been read.
func (p *Panel) unrepeated(b view.Binding) view.Binding {
	do := b.Do
	b.Do = func(key string) {
		soon := time.Since(p.pressedAt) < repeatTime
		if p.pressedAt = time.Now(); soon {
			p.Host.Flash(key + " came too soon after the last")
		} else {
			do(key)
		}
	}
	return b
}

func (p *Panel) send(session agent.Session, reply app.Reply) {
	p.Host.Background(func() func() {
		err := p.App.Answer(app.AtUI, session.ShellID, reply)
		return func() {
			switch {
			case err != nil:
				p.Host.Fail(err)
			case reply.Yes:
				p.Host.Flash("allowed " + session.Name + " once")
			default:
				p.Host.Flash("refused " + session.Name)
			}
		}
	})
}
