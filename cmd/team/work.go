package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/cmd/project"
	"ragtime/cmd/worktree"
	"ragtime/mux"
)

// owner is whose work a name stands for.
type owner struct {
	dir      string // in its project
	worktree string // its name, which need not be the session's; "" for a session that has none
}

// ownerOf takes a name for a session's, from any directory, and else for a worktree's in the project that cwd is in.
func ownerOf(a *app.App, cwd, name string) owner {
	pane, err := a.Pane(name)
	if err != nil {
		return owner{cwd, name}
	}
	info := pane.Info()
	place := project.At(a.Home, info.Dir)
	switch here := project.Of(a.Home, cwd); {
	case info.State != mux.Running && (place.Worktree == "" || here != "" && here != place.Root):
		return owner{cwd, name} // all that it still holds is the name
	case place.Worktree != "":
		return owner{info.Dir, filepath.Base(place.Worktree)}
	}
	return owner{dir: info.Dir}
}

// ChangesOf returns all that a session, a worktree or a task has changed. It runs git, so keep it off the UI's goroutine.
func ChangesOf(ctx context.Context, a *app.App, caller command.Caller, name string) (worktree.Changes, error) {
	who := ownerOf(a, caller.Cwd, name)
	repo, err := worktree.Open(ctx, a.Home, who.dir, caller.Env)
	if err != nil {
		return worktree.Changes{}, fmt.Errorf("there is no work of %s to show: %w", name, err)
	}
	if who.worktree == "" {
		s, err := repo.Git.Snapshot(ctx, nil)
		return worktree.Changes{Repo: repo.Git, Base: s.Head, Tree: s.Tree, Stranded: s.Stranded}, err
	}
	tree, err := repo.Tree(ctx, who.worktree)
	if err == nil {
		return tree.Changes(ctx)
	}
	if changes, ok := repo.BranchChanges(ctx, who.worktree); ok {
		return changes, nil
	}
	return worktree.Changes{}, err
}

// siteOf is the project of the worktree that a name stands for, opened.
func siteOf(call *command.Call, name string) (s *site, worktree string, err error) {
	who := ownerOf(call.App, call.Caller.Cwd, name)
	if who.worktree == "" {
		return nil, "", fmt.Errorf("%s has no worktree: its changes are in %s itself", name, who.dir)
	}
	if s, err = siteAt(call, who.dir); err == nil {
		_, err = s.worktrees()
	}
	return s, who.worktree, err
}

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
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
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
