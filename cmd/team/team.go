package team

import (
	"context"
	"fmt"
	"sync"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/mux/agent"
)

// Report is what a request has done to a team, a sentence for each thing.
type Report []string

// team is a project's team, as one request works on it.
type team struct {
	*app.App
	ctx      context.Context
	by       work.Caller
	project  *work.Project
	place    project.Place
	checkout func() (*work.Checkout, error) // opens the repository, once

	mu     sync.Mutex
	report Report
}

func teamAt(ctx context.Context, a *app.App, by work.Caller, dir string) (t *team, err error) {
	t = &team{App: a, ctx: ctx, by: by}
	t.project, t.place, err = a.Work.ProjectAt(by.Actor, dir)
	t.checkout = sync.OnceValues(func() (*work.Checkout, error) { return a.Work.Open(ctx, by, dir) })
	return t, err
}

func (t *team) note(format string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.report = append(t.report, fmt.Sprintf(format, args...))
}

func (t *team) noteLeft(folder string) {
	if folder != "" {
		t.note("some of its files cannot be deleted, and are now in %s", folder)
	}
}

// sessions returns the team's, exited ones too.
func (t *team) sessions() (members []agent.Session) {
	for _, session := range t.Agents.List() {
		if session.Project == t.place.Root && session.Team.Member != "" {
			members = append(members, session)
		}
	}
	return members
}

// CanRun looks for a program as a member's pane will.
func (t *team) CanRun(program string) bool { return t.Work.CanRun(t.by, t.place.Dir(), program) }

// ReportsCost reports whether a program is an agent CLI that says what it spends.
func (t *team) ReportsCost(program string) bool {
	cli := t.Agents.Harnesses().ByCommand([]string{program})
	return cli != nil && cli.ReportsCost
}

// CheckWorktrees says why the project can have no worktrees.
func (t *team) CheckWorktrees() error {
	c, err := t.checkout()
	if err == nil {
		_, err = c.Repo.Head(t.ctx)
	}
	return err
}

// anyMachine lets a team file be read though its agents could not start here.
type anyMachine struct{}

func (anyMachine) CanRun(string) bool       { return true }
func (anyMachine) ReportsCost(string) bool  { return true }
func (anyMachine) CheckWorktrees() error    { return nil }
func (anyMachine) CheckTarget(string) error { return nil }
