package team

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	landing "ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/mux"
	"ragtime/score"
)

// owner is whose work a name stands for.
type owner struct {
	dir      string // in its project
	worktree string // its name, which need not be the session's; "" for a session that has none
	shellID  string // of a session that has none
}

// Work is some changes, and whose they are: a task's, else a worktree's, else those in the checkout of a session.
type Work struct {
	worktree.Changes
	Task     string
	Worktree *worktree.Tree // nil if only its branch is left
	ShellID  string
}

// ownerOf takes a name for a session's, from any directory, and else for a worktree's in the project that cwd is in.
func ownerOf(a *app.App, cwd, name string) owner {
	pane, err := a.Pane(name)
	if err != nil {
		return owner{dir: cwd, worktree: name}
	}
	info := pane.Info()
	place := project.At(a.Home, info.Dir)
	switch here := project.Of(a.Home, cwd); {
	case info.State != mux.Running && (place.Worktree == "" || here != "" && here != place.Root):
		return owner{dir: cwd, worktree: name} // all that it still holds is the name
	case place.Worktree != "":
		return owner{dir: info.Dir, worktree: filepath.Base(place.Worktree)}
	}
	return owner{dir: info.Dir, shellID: info.ID}
}

// ChangesOf returns all that a session, a worktree or a task has changed. It runs git, so keep it off the UI's goroutine.
func ChangesOf(ctx context.Context, a *app.App, caller command.Caller, name string) (Work, error) {
	id, onlyTask := strings.CutPrefix(name, task.Table+"/")
	t, isTask, err := task.Get(a.Score, id)
	if onlyTask && !isTask {
		return Work{}, cmp.Or(err, fmt.Errorf("no task has the id %s", id))
	}
	if !onlyTask {
		changes, err := changesOfOwner(ctx, a, caller.Env, ownerOf(a, caller.Cwd, name))
		if err == nil {
			return changes, nil
		} else if !isTask {
			return changes, fmt.Errorf("no task has the id %s, and %w", name, err)
		}
	}
	changes, err := changesOfTask(ctx, a, caller, t)
	return Work{Changes: changes, Task: t.ID}, err
}

func changesOfTask(ctx context.Context, a *app.App, caller command.Caller, t task.Task) (c worktree.Changes, err error) {
	dir := caller.Cwd
	if t.Landing != nil && t.Landing.Worktree != "" {
		dir = t.Landing.Worktree
	} else if filepath.IsAbs(t.Project) {
		dir = t.Project
	}
	if t.Landing == nil && t.Landed == "" && t.Commit == "" {
		return c, fmt.Errorf("task %s has no work of its own: nobody has done it in a worktree", t.ID)
	}
	repo, err := worktree.Open(ctx, a.Home, dir, caller.Env)
	switch {
	case err != nil:
		return c, err
	case t.Landing == nil && t.Landed != "":
		return worktree.Changes{Repo: repo.Git, Base: t.Landed + "^", Tree: t.Landed}, nil
	case t.Landing == nil: // it changed nothing
		return worktree.Changes{Repo: repo.Git, Base: t.Commit, Tree: t.Commit}, nil
	}
	c = worktree.Changes{Repo: repo.Git, Base: t.Landing.Base, Tree: cmp.Or(t.Commit, t.Landing.Base)}
	if tree := repo.TreeAt(ctx, t.Landing.Worktree); tree != nil && t.Landing.Step != "starting" {
		s, err := tree.Snapshot(ctx)
		c.Tree, c.Stranded = s.Tree, s.Stranded
		return c, err
	}
	return c, nil
}

// heldIn returns the task that is checked out in a worktree.
func heldIn(a *app.App, tree *worktree.Tree) (task.Task, bool) {
	active, _ := a.Score.Query(task.Table, score.Query{Where: score.Filter{"state": task.Active}}) // then it holds none
	for _, record := range active {
		if t := task.Of(record.Data); t.Landing != nil && t.Landing.Worktree == tree.Top {
			return t, true
		}
	}
	return task.Task{}, false
}

func changesOfOwner(ctx context.Context, a *app.App, env []string, who owner) (Work, error) {
	repo, err := worktree.Open(ctx, a.Home, who.dir, env)
	if err != nil {
		return Work{}, err
	}
	if who.worktree == "" {
		s, err := repo.Git.Snapshot(ctx, nil)
		return Work{Changes: worktree.Changes{Repo: repo.Git, Base: s.Head, Tree: s.Tree, Stranded: s.Stranded}, ShellID: who.shellID}, err
	}
	tree, err := repo.Tree(ctx, who.worktree)
	if err == nil {
		if t, ok := heldIn(a, tree); ok {
			changes, err := changesOfTask(ctx, a, command.Caller{Env: env}, t)
			return Work{Changes: changes, Task: t.ID}, err
		}
		changes, err := landing.Changes(ctx, tree)
		return Work{Changes: changes, Worktree: tree}, err
	}
	if changes, ok := repo.BranchChanges(ctx, who.worktree); ok {
		return Work{Changes: changes}, nil
	}
	return Work{}, err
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
