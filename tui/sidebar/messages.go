package sidebar

import (
	"slices"

	"ragtime/mux/agent"
	"ragtime/tui/mail"
	"ragtime/tui/theme"
)

func (s *Sidebar) messageSection(t *theme.Theme, width int) section {
	open := func() { s.run("messages") }
	sec := section{title: "MESSAGES", click: open}
	var rows []row
	briefs := false
	for _, m := range s.messages {
		if m.IsBrief() {
			briefs = true
		} else if s.inProject(m) {
			route := slices.Concat(theme.Line{theme.Space(1), m.Receipt(t).Span(), theme.Space(1)}, m.Route(t, width-4))
			text := theme.Line{theme.Space(3), theme.S(t.Muted, m.Text)}.Truncate(width - 1)
			rows = append(rows, row{line: route, click: open}, row{line: text, click: open})
		}
	}
	if len(rows) == 0 && briefs {
		return sec.fixed(row{line: theme.Line{theme.S(t.Muted, " only Ragtime's briefs")}, click: open})
	} else if len(rows) == 0 {
		return sec.fixed(advice(t.Press(s.host.KeyFor("messages"), "writes one"), width))
	}
	return sec.fixed(rows...)
}

func (s *Sidebar) inProject(m mail.Message) bool {
	project := s.tasks.Project()
	return project == "" || slices.ContainsFunc(s.sessions, func(session agent.Session) bool {
		return session.Project == project && (session.Name == m.From || session.Name == m.To)
	})
}
