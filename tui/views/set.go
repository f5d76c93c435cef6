// Package views gathers the views of one client, for its host: the sidebar and
// status bar that are always there, and those that a key opens.
package views

import (
	"cmp"
	"fmt"
	"time"

	"ragtime/cmd/app"
	"ragtime/tui/board"
	"ragtime/tui/checklog"
	"ragtime/tui/mail"
	"ragtime/tui/needsyou"
	"ragtime/tui/newagent"
	"ragtime/tui/overview"
	"ragtime/tui/review"
	"ragtime/tui/sidebar"
	"ragtime/tui/statusbar"
	"ragtime/tui/trace"
	"ragtime/tui/view"
)

// Set is the views of one client.
type Set struct {
	app     *app.App
	host    view.Host
	sidebar *sidebar.Sidebar
	bar     *statusbar.Bar
	facts   statusbar.Facts
	// announced is the time of the last refusal that is no longer news.
	announced time.Time
	// declined is the digests of the projects that the user would not trust just now.
	declined []string
	needsYou needsyou.Guide
}

// NewSet returns views that show things as they are now.
func NewSet(a *app.App, host view.Host) *Set {
	s := &Set{app: a, host: host, sidebar: sidebar.New(a, host), bar: statusbar.New(host), announced: time.Now()}
	s.needsYou = needsyou.Guide{App: a, Host: host}
	s.Update(view.Everything)
	return s
}

// Sidebar is drawn in the Side column whether or not it is on the host's stack.
func (s *Set) Sidebar() view.View { return s.sidebar }

// SidebarIsEmpty reports whether the sidebar lists no agent, task or message.
func (s *Set) SidebarIsEmpty() bool { return s.sidebar.Empty() }

// Open shows a view by name. arg is a path for tasks and board, and a session for messages and trace.
func (s *Set) Open(name, arg string) error {
	switch name {
	case "tasks":
		s.sidebar.Enter(arg)
	case "overview":
		overview.Show(s.app, s.host, s.sidebar.Sizes)
	case "board":
		b, err := board.New(s.app, s.host, arg)
		if err != nil {
			return err
		}
		s.host.Push(b)
	case "messages":
		s.host.Push(mail.New(s.app, s.host, arg))
	case "trace":
		s.host.Push(trace.New(s.app.Agents, s.host, arg))
	case "new-agent":
		return newagent.Show(s.app.Home, s.host, arg)
	case "review":
		return review.Show(s.app, s.host, arg)
	case "needs-you":
		s.needsYou.Next(s.sidebar.Focused)
	case "needs":
		s.needsYou.Show()
	case "check-log":
		return checklog.Show(s.app, s.host, arg)
	case "problems":
		s.showProblems()
	case "trust":
		s.reviewTrust()
	default:
		return fmt.Errorf("there is no view %q", name)
	}
	return nil
}

// Update takes every Changed, before the views on the host's stack do.
func (s *Set) Update(changed view.Changed) {
	if !s.sidebar.Active() {
		s.sidebar.Update(changed)
	}
	if changed.Has(view.Sessions) {
		s.facts.NeedsYou, s.facts.CostUSD = s.app.Attention.Items(), 0
		for _, session := range s.app.Agents.All() {
			if session.CostUSD != nil {
				s.facts.CostUSD += *session.CostUSD
			}
		}
	}
	if changed.Has(view.Setup) {
		s.facts.Problems = s.problems()
	}
	if changed.Has(view.Records) {
		s.announceRefusals()
	}
}

// BarRows is how many rows to keep for the status bar.
func (s *Set) BarRows() int { return 1 + min(len(s.facts.Problems), 1) }

// Bar draws the status bar. Rows beyond BarRows go over what is above it.
func (s *Set) Bar(state statusbar.State, width int) string {
	s.sidebar.Focused = state.Focused
	s.facts.Progress = s.sidebar.Progress()
	return s.bar.Render(state, s.facts, width)
}

// CommandAt is what a click in column x of the bar, or of the row above it, runs. It may be nil.
func (s *Set) CommandAt(x int, above bool) []string {
	if above && len(s.facts.Problems) > 0 {
		return []string{cmp.Or(s.facts.Problems[0].Command, "problems")}
	}
	return s.bar.CommandAt(x)
}
