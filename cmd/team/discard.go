package team

import (
	"context"
	"time"

	"ragtime/cmd/command"
	"ragtime/cmd/worktree"
	"ragtime/mux"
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
	if tree, err := s.repo.Tree(ctx, name); err == nil {
		if err := s.endPanesOf(tree); err != nil {
			return err
		}
	}
	kept, err := s.repo.Discard(ctx, name)
	if err != nil {
		return err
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

func (s *site) endPanesOf(tree *worktree.Tree) error {
	var panes []*mux.Pane
	for _, pane := range s.App.Mux.Panes() {
		if info := pane.Info(); !info.Closed && within(info.Dir, tree.Top) {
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
