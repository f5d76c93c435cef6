package sidebar

import (
	"cmp"
	"fmt"
	"slices"

	"ragtime/mux/agent"
	"ragtime/tui/mail"
	"ragtime/tui/theme"
)

const exitedShown = 3

func isAgent(s agent.Session) bool { return s.Agent != "" || s.Team.Member != "" || s.Resumable }

// shownSessions is those that are live, and the last few agents that are not.
func (s *Sidebar) shownSessions() []agent.Session {
	var live, exited []agent.Session
	for _, session := range s.sessions {
		switch project := s.tasks.Project(); {
		case project != "" && session.Project != project:
		case session.Live():
			live = append(live, session)
		case isAgent(session):
			exited = append(exited, session)
		}
	}
	return append(live, exited[max(0, len(exited)-exitedShown):]...)
}

// agentSection gives each agent a row for its usage, if the whole then takes at most spare rows.
func (s *Sidebar) agentSection(t *theme.Theme, width, spare int) section {
	sessions := s.shownSessions()
	var hint []row
	if !slices.ContainsFunc(sessions, isAgent) {
		hint = []row{advice(t.Press(s.host.KeyFor("new-agent"), "starts one"), width)}
	}
	wants, usageRows := len(sessions)+len(hint), 0
	for _, session := range sessions {
		if hasUsage(session) {
			usageRows++
		}
	}
	detailed := wants+usageRows <= spare
	if detailed {
		wants += usageRows
	}
	return section{title: "AGENTS", click: s.chooseAgent, wants: wants, rows: func(height int) []row {
		if height < len(sessions) {
			return s.urgentAgents(t, sessions, width, height)
		}
		var rows []row
		for _, session := range sessions {
			first := s.agentRow(t, session, width)
			rows = append(rows, first)
			if detailed && height >= wants && hasUsage(session) {
				rows = append(rows, row{line: usage(t, session).Truncate(width - 1), click: first.click})
			}
		}
		rows = append(rows, hint...)
		return rows[:min(len(rows), height)]
	}}
}

// urgentAgents is for a list that does not fit: no agent that needs the human is cut off for one that does not.
func (s *Sidebar) urgentAgents(t *theme.Theme, sessions []agent.Session, width, height int) []row {
	if height == 0 {
		return nil
	}
	urgency := []agent.State{agent.NeedsYou, agent.Working, agent.Limited, agent.Idle, agent.Starting, agent.Shell, agent.Exited}
	slices.SortStableFunc(sessions, func(a, b agent.Session) int {
		return cmp.Compare(slices.Index(urgency, a.State), slices.Index(urgency, b.State))
	})
	var rows []row
	for _, session := range sessions[:height-1] {
		rows = append(rows, s.agentRow(t, session, width))
	}
	more := theme.S(t.Muted, fmt.Sprintf("   and %d more", len(sessions)-len(rows)))
	return append(rows, row{line: theme.Line{more}, click: s.chooseAgent})
}

func (s *Sidebar) agentRow(t *theme.Theme, session agent.Session, width int) row {
	mark := t.Agent(string(session.State))
	name := theme.S(t.Text, session.Name)
	if !isAgent(session) {
		name = theme.S(t.Text, cmp.Or(s.Labels[session.ShellID], session.Name))
	}
	switch {
	case session.ShellID == s.Focused:
		name.Style = t.Strong
	case !session.Live():
		name.Style = t.Muted
	}
	left := theme.Line{theme.Space(1), mark.Span(), theme.Space(1), name}
	if session.Unread > 0 {
		badge := theme.Line{theme.Space(1), mail.Badge(t, session.Unread)}
		left = append(left.Truncate(width-1-badge.Width()), badge...)
	}
	doing := theme.S(t.Muted, cmp.Or(session.Task, mark.Word))
	switch {
	case session.State == agent.NeedsYou:
		doing.Style = t.Warn
	case session.State == agent.Limited:
		doing = theme.S(t.Warn, cmp.Or(session.Detail, mark.Word))
	case session.Task != "":
		doing.Style = t.Good
	case session.State == agent.Shell && !session.Interactive:
		doing.Text = "running"
	}
	var right theme.Line
	if room := width - 2 - left.Width(); room >= 4 {
		right = theme.Line{doing}.Truncate(room)
	}
	return row{line: theme.Spread(left, right, width-1), click: func() { s.goTo(session.Name) }}
}

func hasUsage(s agent.Session) bool { return s.Live() && s.Usage != agent.Usage{} }

// usage is the context, cost and model, as far as the agent reports them.
func usage(t *theme.Theme, s agent.Session) theme.Line {
	line := theme.Line{theme.Space(3)}
	if s.ContextPercent != nil {
		style := t.Muted
		if *s.ContextPercent >= 80 {
			style = t.Warn
		}
		line = append(line, theme.S(style, fmt.Sprintf("%.0f%% ", *s.ContextPercent)))
	}
	if s.CostUSD != nil {
		line = append(line, theme.S(t.Muted, theme.Dollars(*s.CostUSD)+" "))
	}
	return append(line, theme.S(t.Muted, s.Model))
}
