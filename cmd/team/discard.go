package team

import (
	"context"
	"time"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/score"
)

// Discard ends the panes that were started in a worktree, and removes it with its branch. The work is kept for Restore.
func Discard(call *command.Call, name string) error {
	s, name, err := siteOf(call, name)
	if err != nil {
		return err
	}
	unlock, err := s.lock()
	if err != nil {
		return err
	}
	defer unlock()
	ctx := context.WithoutCancel(s.Context) // the caller may be in one of those panes
	tree, err := s.repo.Tree(ctx, name)
	if err == nil {
		if err := s.vacate(ctx, tree); err != nil {
			return err
		}
	}
	kept, err := s.repo.Discard(ctx, name)
	if err != nil {
		return err
	}
	for _, session := range s.App.Agents.List() {
		if tree != nil && session.Worktree == tree.Top {
			s.App.Agents.SetDiscarded(session.ShellID)
		}
	}
	until := time.Now().Add(s.App.Config.Get().Retention.ExitedFor).Format("2 Jan 15:04")
	if kept.Ref == "" {
		s.say("discarded %s, which had no work that has not landed", name)
	} else {
		s.say("discarded %s; until %s, `rt discard --undo %[1]s` brings its work back", name, until)
	}
	s.sayLeft(kept.Left)
	return s.tidy(ctx)
}

// vacate takes the worktree's own work out of the landing queue, and ends its panes. Any other task keeps its work on its branch.
func (s *site) vacate(ctx context.Context, tree *worktree.Tree) error {
	tasks, err := s.App.Score.Query(task.Table, score.Query{Where: score.Filter{"project": s.root}})
	if err != nil {
		return err
	}
	mending := false // its own work has come back, and is checked out as a task
	for _, record := range tasks {
		switch t := task.Of(record.Data); {
		case t.Landing == nil:
		case t.Landing.Outside == tree.Top:
			if err := s.App.Score.Remove(s.Actor, s.App.Score.PathOf(record)); err != nil {
				return err
			}
			mending = mending || t.Landing.Worktree == tree.Top
			s.say("%s will not land", t.ID)
		case t.Landing.Worktree == tree.Top:
			s.say("task %s keeps its work, on branch %s", t.ID, t.Branch)
		}
	}
	if err := s.endPanesOf(tree); err != nil {
		return err
	}
	// Both wait for the saves that are under way. Gather leaves the files in place, to be kept with the rest.
	// What either fails to save, the discard keeps.
	if mending {
		_, _ = s.App.Work.Gather(ctx, s.repo, tree, tree.From)
	} else {
		_, _ = s.App.Work.Park(ctx, s.repo, tree)
	}
	return nil
}

func (s *site) endPanesOf(tree *worktree.Tree) error {
	var panes []*mux.Pane
	for _, pane := range s.App.Mux.Panes() {
		if info := pane.Info(); !info.Closed && worktree.Within(info.Dir, tree.Top) {
			panes = append(panes, pane)
		}
	}
	err := s.App.Mux.Kill(panes...)
	s.App.Agents.Sync()
	return err
}

// Restore undoes the last Discard of that name in the caller's project, but starts no agent.
func Restore(call *command.Call, name string) error {
	s, err := siteAt(call, call.Caller.Cwd)
	if err != nil {
		return err
	}
	setup, err := s.projectSetup()
	if err != nil {
		return err
	}
	tree, err := s.repo.Restore(s.Context, name, setup)
	if err == nil {
		s.say("%s is back in %s; to go on with it: rt sh new --worktree --name %[1]s -- CMD", name, tree.Shown())
	}
	return err
}
