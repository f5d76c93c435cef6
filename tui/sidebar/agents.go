package sidebar

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"ragtime/cmd/repo/project"
	"ragtime/mux/agent"
	"ragtime/tui/mail"
	"ragtime/tui/theme"
)

const exitedShown = 3

// isAgent takes in a plain command that is treated as one: it has a worktree of its own, a task or mail.
func isAgent(s agent.Session) bool {
	return s.Agent != "" || s.Team.Member != "" || s.Resumable || s.Live() && (s.Task != "" || s.Unread > 0 || s.Worktree != "" && !s.Interactive)
}

// shownAgents is those that are live or wait in a pane to be resumed, and the last few others that were not discarded, by project.
func (s *Sidebar) shownAgents() []agent.Session {
	var live, exited []agent.Session
	for _, session := range s.sessions {
		switch project := s.tasks.Project(); {
		case !isAgent(session) || project != "" && session.Project != project:
		case session.Live() || session.Resumable && s.hasPane(session):
			live = append(live, session)
		case !session.Discarded:
			exited = append(exited, session)
		}
	}
	shown := append(live, exited[max(0, len(exited)-exitedShown):]...)
	slices.SortStableFunc(shown, func(a, b agent.Session) int { return cmp.Compare(a.Project, b.Project) })
	return shown
}

func (s *Sidebar) hasPane(session agent.Session) bool {
	pane, err := s.app.Pane(session.ShellID)
	return err == nil && !pane.Info().Closed
}

// agentSection says as much of each agent as lets the whole take at most spare rows.
func (s *Sidebar) agentSection(t *theme.Theme, width, spare int) section {
	sec, sessions := section{title: "AGENTS", click: s.chooseAgent}, s.shownAgents()
	if len(sessions) == 0 {
		return sec.fixed(advice(t.Press(cmp.Or(s.host.KeyFor("new-agent"), "rt new"), "starts one"), width))
	}
	if root := sessions[0].Project; root == sessions[len(sessions)-1].Project {
		sec.remark = theme.Line{theme.S(t.Muted, project.Name(root))}
	}
	within := func(height int) (rows []row) {
		for details := 2; details >= 0; details-- {
			if rows = s.agentRows(t, sessions, width, details); len(rows) <= height {
				break
			}
		}
		return rows
	}
	wanted := within(spare)
	sec.wants, sec.rows = len(wanted), func(height int) []row {
		if len(wanted) <= height {
			return wanted
		} else if rows := within(height); len(rows) <= height {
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
		rows[height-1] = row{line: theme.Line{theme.S(t.Muted, fmt.Sprintf("   and %d more", len(sessions)-height+1))}, click: s.chooseAgent}
	}
	return rows
}

// stateOf is the session's state, or "finished" after a turn that has not been seen.
func (s *Sidebar) stateOf(session agent.Session) string {
	if session.State == agent.Idle && s.unseen[session.ShellID] {
		return "finished"
	}
	return string(session.State)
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
		right = doing(t, session, mark)
		if size := s.size(t, session); alone && size != nil && session.Task == "" {
			right = size
		}
		room := width - 2 - left.Width()
		fits := right.Width() <= room || session.Task != "" && room >= 4 // a part of a task's id still tells something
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
		words = until.Format("limited to Jan 2")
	case s.State == agent.Limited:
		words = until.Format("limited to 15:04")
	case s.NoHooks != "":
		words = "no hooks"
	default:
		return nil
	}
	return theme.Line{theme.S(t.Warn, words)}
}

func doing(t *theme.Theme, s agent.Session, mark theme.Mark) theme.Line {
	switch {
	case s.Task != "":
		return theme.Line{theme.S(t.Good, s.Task)}
	case s.State == agent.Shell && !s.Interactive:
		return theme.Line{theme.S(t.Muted, "running")}
	}
	return theme.Line{theme.S(t.Muted, mark.Word)}
}

func (s *Sidebar) size(t *theme.Theme, session agent.Session) theme.Line {
	switch d := s.diffstats.known[session.ShellID]; {
	case d.Added+d.Removed > 0:
		return theme.Line{theme.S(t.Good, fmt.Sprintf("+%d", d.Added)), theme.S(t.Bad, fmt.Sprintf(" -%d", d.Removed))}
	case d.Files > 0:
		return theme.Line{theme.S(t.Muted, "changed")}
	}
	return nil
}

// work is the agent's branch, and how much it has changed there.
func (s *Sidebar) work(t *theme.Theme, session agent.Session, width int) theme.Line {
	size := s.size(t, session)
	branch := cmp.Or(s.tasks.TaskIn(session.Worktree).Branch, session.Branch)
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
