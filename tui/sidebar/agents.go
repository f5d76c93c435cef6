package sidebar

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ragtime/cmd/repo/project"
	"ragtime/cmd/team/overview"
	"ragtime/mux/agent"
	"ragtime/tui/mail"
	"ragtime/tui/theme"
)

// shownAgents is those of the project that the sidebar keeps to, if it does.
func (s *Sidebar) shownAgents() []agent.Session {
	root := s.tasks.Project()
	return slices.DeleteFunc(overview.Listed(s.app, s.sessions), func(a agent.Session) bool { return root != "" && a.Project != root })
}

// agentSection says as much of each agent as lets the whole take at most spare rows.
func (s *Sidebar) agentSection(t *theme.Theme, width, spare int) section {
	sec, sessions := section{title: "AGENTS", click: s.showOverview}, s.shownAgents()
	s.Sizes.Want(sessions) // here, so that a hidden sidebar measures nothing
	if len(sessions) == 0 {
		return sec.fixed(advice(t.Press(cmp.Or(s.host.KeyFor("new-agent"), "rt new"), "starts one"), width))
	}
	if root := sessions[0].Project; root == sessions[len(sessions)-1].Project {
		sec.remark = theme.Line{theme.S(t.Muted, project.Name(root))}
	}
	least := len(sessions)
	if projects := slices.CompactFunc(slices.Clone(sessions), func(a, b agent.Session) bool { return a.Project == b.Project }); len(projects) > 1 {
		least += len(projects)
	}
	// within draws nothing if not all can fit, so that a frame costs no more for the agents that are out of sight.
	within := func(height int) []row {
		for details := 2; details >= 0 && least <= height; details-- {
			if rows := s.agentRows(t, sessions, width, details); len(rows) <= height {
				return rows
			}
		}
		return nil
	}
	wanted := within(spare)
	sec.wants, sec.rows = max(len(wanted), least), func(height int) []row {
		if wanted != nil && len(wanted) <= height {
			return wanted
		} else if rows := within(height); rows != nil {
			return rows
		}
		return s.urgentAgents(t, sessions, width, height)
	}
	return sec
}

// agentRows gives each agent up to so many rows of details, and each of several projects a heading.
func (s *Sidebar) agentRows(t *theme.Theme, sessions []agent.Session, width, details int) (rows []row) {
	several := sessions[0].Project != sessions[len(sessions)-1].Project
	for i, session := range sessions {
		if several && (i == 0 || session.Project != sessions[i-1].Project) {
			rows = append(rows, row{line: theme.Line{theme.S(t.Muted.Bold(true), " "+cmp.Or(project.Name(session.Project), "no project"))}})
		}
		first := s.agentRow(t, session, width, details == 0)
		rows = append(rows, first)
		for _, line := range []theme.Line{s.work(t, session, width-4), usage(t, session, width-4)}[:details] {
			if line != nil {
				rows = append(rows, row{line: append(theme.Line{theme.Space(3)}, line...).Truncate(width - 1), click: first.click})
			}
		}
	}
	return rows
}

// urgentAgents is for a list that does not fit: no agent that needs the human is cut off for one that does not.
func (s *Sidebar) urgentAgents(t *theme.Theme, sessions []agent.Session, width, height int) (rows []row) {
	urgency := []string{"needs-you", "finished", "working", "limited", "idle", "starting", "shell", "exited"}
	slices.SortStableFunc(sessions, func(a, b agent.Session) int {
		return cmp.Compare(slices.Index(urgency, s.stateOf(a)), slices.Index(urgency, s.stateOf(b)))
	})
	for _, session := range sessions[:min(len(sessions), height)] {
		rows = append(rows, s.agentRow(t, session, width, true))
	}
	if height > 0 && len(sessions) > height {
		more := theme.Line{theme.S(t.Muted, fmt.Sprintf("   and %d more", len(sessions)-height+1))}
		rows[height-1] = row{line: theme.Spread(more, theme.Line{theme.S(t.Key, s.host.KeyFor("overview"))}, width-1), click: s.showOverview}
	}
	return rows
}

// stateOf is the session's state, or "finished" after a turn that has not been seen.
func (s *Sidebar) stateOf(session agent.Session) string {
	return overview.Agent{Session: session, Unseen: s.unseen[session.ShellID]}.Shown()
}

// agentRow has the size of the agent's work too, if it is the only row and has nothing more pressing to say.
func (s *Sidebar) agentRow(t *theme.Theme, session agent.Session, width int, alone bool) row {
	mark, name := t.Agent(s.stateOf(session)), theme.S(t.Text, session.Name)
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
	right := holdUp(t, session)
	if right == nil { // the sign says enough, so the name comes first
		right = s.doing(t, session, mark)
		if size := s.size(t, session); alone && size != nil && session.Task == "" {
			right = size
		}
		room := width - 2 - left.Width()
		fits := right.Width() <= room || session.Task != "" && room >= 4 // a part of a task's title still tells something
		right = right.Truncate(only(fits, room))
	}
	return row{line: theme.Spread(left, right, width-1), click: func() { s.goTo(session.Name) }}
}

// holdUp is what keeps an agent from working as it should, if anything does.
func holdUp(t *theme.Theme, s agent.Session) theme.Line {
	var words string
	switch until := s.Until.Local(); {
	case s.State == agent.NeedsYou:
		words = "needs you"
	case s.State == agent.Limited && s.Until.IsZero():
		words = "limited"
	case s.State == agent.Limited && time.Until(until) > 24*time.Hour:
		words = until.Format("until Jan 2")
	case s.State == agent.Limited:
		words = until.Format("until 15:04")
	case s.NoHooks != "":
		words = "no hooks"
	default:
		return nil
	}
	return theme.Line{theme.S(t.Warn, words)}
}

func (s *Sidebar) doing(t *theme.Theme, session agent.Session, mark theme.Mark) theme.Line {
	switch {
	case session.Task != "":
		return theme.Line{theme.S(t.Good, cmp.Or(s.held[session.Task].Title, session.Task))}
	case session.State == agent.Shell && !session.Interactive:
		return theme.Line{theme.S(t.Muted, "running")}
	}
	return theme.Line{theme.S(t.Muted, mark.Word)}
}

func (s *Sidebar) size(t *theme.Theme, session agent.Session) theme.Line {
	d := s.Sizes.Of(session.ShellID)
	return t.Size(d.Files, d.Added, d.Removed)
}

// work is the agent's branch, and how much it has changed there.
func (s *Sidebar) work(t *theme.Theme, session agent.Session, width int) theme.Line {
	size := s.size(t, session)
	branch := cmp.Or(s.held[session.Task].Branch, session.Branch)
	if size == nil && (branch == "" || !session.Live()) {
		return nil
	}
	return theme.Spread(theme.Line{theme.S(t.Muted, branch)}, size, width)
}

// usage is those of a live agent's figures that fit whole.
func usage(t *theme.Theme, s agent.Session, width int) (line theme.Line) {
	if !s.Live() {
		return nil
	}
	for _, figure := range t.Usage(s.CostUSD, s.ContextPercent, s.Model) {
		if line == nil {
			line = theme.Line{figure}
		} else if longer := append(line, theme.Space(2), figure); longer.Width() <= width {
			line = longer
		}
	}
	return line
}
