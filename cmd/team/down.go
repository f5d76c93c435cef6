package team

import (
	"errors"
	"slices"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/worktree"
	"ragtime/mux"
	"ragtime/score"
)

// Down ends the team of the caller's project. Its tasks go back at no cost, and
// the worktrees that hold no work are removed.
func Down(call *command.Call) error {
	s, err := siteAt(call, call.Caller.Cwd)
	if err != nil {
		return err
	}
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.stop(); err != nil {
		return err
	}
	return errors.Join(s.removeWorktrees(), s.project().TeamStopped())
}

// removeWorktrees removes those that hold no unmerged work, and that no pane is in.
func (s *site) removeWorktrees() error {
	if s.place.Top == "" {
		return nil
	}
	repo, err := s.worktrees()
	if err != nil {
		s.say("no worktree was looked at: %v", err)
		return nil
	}
	if err := s.settleLanding(); err != nil {
		return err
	}
	land, _ := s.project().Settings()
	for _, tree := range repo.Trees(s.Context) {
		if user := s.paneIn(tree.Top); user != nil {
			s.say("kept %s: %s is in it", tree.Shown(), user.Name())
			continue
		}
		notes, err := s.App.Work.Park(s.Context, repo, tree)
		for _, note := range notes {
			s.say("%s", note)
		}
		var left string
		if err == nil {
			left, err = tree.Remove(s.Context, land.Branch)
		}
		if err != nil {
			s.say("kept %s: %v", tree.Shown(), err)
		} else {
			s.say("removed %s: all its work is merged", tree.Shown())
		}
		s.sayLeft(left)
	}
	return s.tidy(s.Context)
}

func (s *site) stop() error {
	var panes []*mux.Pane
	running := []any{}
	for _, session := range s.sessions() {
		if pane := s.App.Mux.Pane(session.ShellID); pane != nil && !pane.Info().Closed {
			panes = append(panes, pane)
		}
		if session.Live() {
			// Else the task of the first to end would go to one that is about to.
			session.Team.Dispatch = false
			s.App.Agents.SetTeam(session.Name, session.Team)
			running = append(running, session.Name)
		}
	}
	if len(panes) == 0 {
		s.say("no team is up in %s", s.root)
		_, err := s.ask("team-changed", nil) // its agents may have ended by themselves
		return err
	}
	if _, err := s.ask("team-stop", score.Object{"sessions": running}); err != nil {
		s.say("a rule failed, so a task that was held may lose a try: %v", err)
	}
	if err := s.App.Mux.Kill(panes...); err != nil {
		return err
	}
	s.App.Agents.Sync()
	for _, pane := range panes {
		s.say("%s stopped", pane.Name())
	}
	_, err := s.ask("team-changed", nil)
	return err
}

// paneIn returns a pane that works in a directory, or will when it is resumed.
func (s *site) paneIn(dir string) *mux.Pane {
	panes := s.App.Mux.Panes()
	at := slices.IndexFunc(panes, func(pane *mux.Pane) bool {
		info := pane.Info()
		return !info.Closed && (worktree.Within(info.Dir, dir) || worktree.Within(info.Cwd, dir))
	})
	if at < 0 {
		return nil
	}
	return panes[at]
}
