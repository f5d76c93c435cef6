package mail

import (
	"cmp"
	"slices"
	"strconv"

	"ragtime/mux/agent"
	"ragtime/tui/theme"
	"ragtime/tui/viewkeys"
)

// Badge shows how many messages wait for a session, if any do.
func Badge(t *theme.Theme, unread int) theme.Span {
	if unread == 0 {
		return theme.Span{}
	}
	return theme.S(t.Warn, "✉ "+strconv.Itoa(unread))
}

// Render implements view.View.
func (b *Mailbox) Render(width, height int) string {
	return theme.Render(theme.Clip(b.lines(b.post.Host.Theme(), width, height), width, height))
}

func (b *Mailbox) lines(t *theme.Theme, width, height int) []theme.Line {
	lines := t.Title("MESSAGES", theme.Line{theme.S(t.Muted, "to "+cmp.Or(name(b.to), "anyone"))}, b.search.Label(t), width)
	m, ok := b.selected()
	switch {
	case b.err != nil:
		return append(lines, theme.Indent(theme.Paragraph(t.Bad, b.err.Error(), width-2), 1)...)
	case !ok && b.search.Text != "":
		return append(lines, viewkeys.NoMatch(t))
	case !ok:
		return append(lines, append(theme.Line{theme.S(t.Muted, " No messages yet. ")}, t.Press("n", "writes one.")...))
	}
	routeWidth := 0
	for _, m := range b.messages {
		routeWidth = max(routeWidth, m.Route(t, width/3).Width())
	}
	lines = append(lines, b.list.Render(t, len(b.messages), width, (height-theme.TitleRows)*3/5, func(i int) theme.Line {
		return row(t, b.messages[i], routeWidth, width-3)
	})...)
	lines = append(lines, theme.Line{t.Rule(width)})
	preview := slices.Concat([]theme.Line{b.envelope(t, m), nil}, theme.Excerpt(t.Text, m.Text, width-2, height-len(lines)-2))
	return append(lines, theme.Indent(preview, 1)...)
}

func row(t *theme.Theme, m Message, routeWidth, width int) theme.Line {
	text := theme.S(t.Text, m.Text)
	if m.unread() {
		text.Style = t.Strong
	}
	clock := theme.Line{theme.S(t.Muted, " "+theme.Clock(m.at("sent_at")))}
	left := slices.Concat(theme.Line{m.Receipt(t).Span(), theme.Space(1)}, m.Route(t, routeWidth).Fit(routeWidth+2), theme.Line{text})
	return theme.Spread(left, clock, width)
}

// envelope is the route and the receipt in full: when and how it arrived, or why it has not.
func (b *Mailbox) envelope(t *theme.Theme, m Message) theme.Line {
	line := append(m.Route(t, 60).On(t.Strong), theme.Space(2), m.Receipt(t).Label())
	if !m.Waiting {
		line = append(line, theme.S(t.Muted, " "+theme.Clock(m.at("delivered_at"))))
	}
	if via := m.Data.Text("via"); via != "" {
		line = append(line, theme.S(t.Muted, " via "+via))
	}
	if s, ok := b.post.App.Agents.Get(m.To); ok && m.Waiting {
		line = append(line, theme.S(t.Warn, whyWaiting(s)))
	}
	return line
}

func whyWaiting(to agent.Session) string {
	switch {
	case to.Held != "":
		return ": " + to.Held
	case to.State == agent.Working || to.State == agent.NeedsYou:
		return " for its turn to end"
	case to.State == agent.Shell:
		return ": no agent runs in that pane"
	case to.State == agent.Exited:
		return ": it has exited"
	}
	return ""
}
