package server

import (
	"fmt"
	"sync"

	"ragtime/cmd/app"
	"ragtime/cmd/project"
	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/rules"
	"ragtime/rules/lib"
	"ragtime/score"
	"ragtime/term"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

func startRules(a *app.App) (stop func(), err error) {
	a.Rules, err = rules.Start(rules.Options{
		Score: a.Score, Agents: ruleSessions{a}, Log: a.Log, Dir: a.Home.Rules(), Mount: a.Home.Mount(), Locate: project.Locate,
		Access: func(shellID string) string { return string(a.AccessOf(shellID)) },
	})
	if err != nil {
		return nil, err
	}
	useProjects(a)
	useProjectsWithWork(a)
	stopFollowing := followProjects(a)
	return func() {
		stopFollowing()
		a.Rules.Close()
	}, nil
}

func useProjects(a *app.App) {
	for _, s := range a.Agents.List() {
		if s.Live() || a.Mux.Pane(s.ShellID) != nil {
			a.Rules.Use(s.Project)
		}
	}
}

// useProjectsWithWork has a project's guards watch over its unfinished tasks even before any pane is in it.
func useProjectsWithWork(a *app.App) {
	roots, err := a.Rules.EverTrusted()
	if err != nil {
		a.Log.Error("cannot list the trusted projects", "error", err)
	}
	for _, root := range roots {
		all, _ := a.Score.Count("tasks", score.Filter{"project": root})
		done, _ := a.Score.Count("tasks", score.Filter{"project": root, "state": "done"})
		if _, gone := project.Locate(a.Home.Mount(), root); all > done && gone == nil {
			a.Rules.Use(root)
		}
	}
}

// followProjects puts the project of each pane in use. Loading takes the Score's write lock, so
// it cannot be done in the mux's callback.
func followProjects(a *app.App) (stop func()) {
	changed, done := watch.NewSignal(), make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-changed:
			}
			rescue.Func("loading rules", func() { useProjects(a) })()
		}
	})
	cancel := a.Mux.Watch(func(e mux.Event) {
		if e.Kind == mux.Started || e.Kind == mux.JobChanged { // an agent's own events load its project
			changed.Raise()
		}
	})
	return func() {
		cancel()
		close(done)
		running.Wait()
	}
}

// ruleSessions shows the registry and the panes to the rules.
type ruleSessions struct{ app *app.App }

func (r ruleSessions) List() []lib.Session {
	sessions := r.app.Agents.List()
	list := make([]lib.Session, len(sessions))
	for i := range sessions {
		list[i] = ruleSession(&sessions[i])
	}
	return list
}

func (r ruleSessions) Get(name string) (lib.Session, bool) {
	s, ok := r.app.Agents.Get(name)
	return ruleSession(&s), ok
}

func (r ruleSessions) Capture(name string) (string, error) {
	s, _ := r.app.Agents.Get(name)
	pane := r.app.Mux.Pane(s.ShellID)
	if pane == nil {
		return "", fmt.Errorf("%s has no pane", name)
	}
	return pane.Capture(term.CaptureOptions{}), nil
}

func ruleSession(s *agent.Session) lib.Session {
	session := lib.Session{
		Name: s.Name, ShellID: s.ShellID, Agent: s.Agent, State: string(s.State), Project: s.Project, Cwd: s.Cwd,
		Branch: s.Branch, Worktree: s.Worktree, Model: s.Model, ContextPercent: s.ContextPercent, CostUSD: s.CostUSD,
	}
	if team := s.Team; team != (agent.Team{}) {
		session.Team = &lib.Team{Member: team.Member, Dispatch: team.Dispatch, BudgetUSD: team.BudgetUSD, Worktree: team.Worktree}
	}
	return session
}
