package team

import (
	"context"
	"errors"

	"ragtime/cmd/app"
	"ragtime/cmd/work"
	"ragtime/mux"
	"ragtime/score"
)

// Down ends the team of the caller's project. Its tasks go back at no cost, and
// the worktrees that hold no work are removed.
func Down(ctx context.Context, a *app.App, by work.Caller) (Report, error) {
	t, err := teamAt(ctx, a, by, by.Cwd)
	if err != nil {
		return nil, err
	}
	unlock, err := t.project.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err = t.stop(); err == nil {
		err = errors.Join(t.removeWorktrees(), t.project.TeamStopped())
	}
	return t.report, err
}

// removeWorktrees removes those that hold no unmerged work, and that no pane is in.
func (t *team) removeWorktrees() error {
	if t.place.Top == "" {
		return nil
	}
	c, err := t.checkout()
	if err != nil {
		t.note("no worktree was looked at: %v", err)
		return nil
	}
	if err := t.settleLanding(c); err != nil {
		return err
	}
	land, _ := t.project.Settings()
	for _, tree := range c.Repo.Trees(t.ctx) {
		if user := t.Work.PaneIn(tree.Top); user != nil {
			t.note("kept %s: the pane %s is still open in it", tree.Shown(), user.Name())
			continue
		}
		notes, err := t.Work.Park(t.ctx, c.Repo, tree)
		for _, note := range notes {
			t.note("%s", note)
		}
		var left string
		if err == nil {
			left, err = tree.Remove(t.ctx, land.Branch)
		}
		if err != nil {
			t.note("kept %s: %v", tree.Shown(), err)
		} else {
			t.note("removed %s: all its work is merged", tree.Shown())
		}
		t.noteLeft(left)
	}
	return c.Tidy(t.ctx)
}

func (t *team) stop() error {
	var panes []*mux.Pane
	running := []any{}
	for _, session := range t.sessions() {
		if pane := t.Mux.Pane(session.ShellID); pane != nil && !pane.Info().Closed {
			panes = append(panes, pane)
		}
		if session.Live() {
			// Else the task of the first to end would go to one that is about to.
			session.Team.Dispatch = false
			t.Agents.SetTeam(session.Name, session.Team)
			running = append(running, session.Name)
		}
	}
	if len(panes) == 0 {
		t.note("no team is up in %s", t.place.Root)
		_, err := t.project.Ask("team-changed", nil) // its agents may have ended by themselves
		return err
	}
	if _, err := t.project.Ask("team-stop", score.Object{"sessions": running}); err != nil {
		t.note("a rule failed, so a task that was held may lose a try: %v", err)
	}
	if err := t.Mux.Kill(panes...); err != nil {
		return err
	}
	t.Agents.Sync()
	for _, pane := range panes {
		t.note("%s stopped", pane.Name())
	}
	_, err := t.project.Ask("team-changed", nil)
	return err
}
