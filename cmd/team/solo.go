package team

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/mux"
	"ragtime/term"
)

// SpawnInWorktree starts one pane outside any team, in a worktree of the project that spec.Dir
// is in. The worktree is named after the pane, and is used again if it is there.
func SpawnInWorktree(call *command.Call, spec mux.Spec, script string) (*mux.Pane, error) {
	s, err := siteAt(call, spec.Dir)
	if err != nil {
		return nil, err
	}
	repo, err := s.worktrees()
	if err != nil {
		return nil, err
	}
	var tree *worktree.Tree
	if spec.Name == "" {
		tree, err = s.makeNumbered(func(n int) string { return fmt.Sprint("work-", n) }, "", s.soloSetup(script))
	} else if err = mux.CheckName(spec.Name); err == nil {
		tree, err = repo.Ensure(s.Context, spec.Name, s.soloSetup(script))
	}
	if err != nil {
		return nil, err
	}
	if !tree.New {
		s.remark(fmt.Sprintf("%s goes on from what is in %s; to start afresh, run `rt discard %[1]s`", tree.Name, tree.Shown()))
	}
	return s.spawnIn(tree, spec)
}

func (s *site) soloSetup(script string) worktree.Setup { return s.setup(script, s.remark) }

// remark tells the user something on the way, and leaves the output to the pane's name.
func (s *site) remark(text string) {
	if s.Client != nil {
		s.Client.Flash(text)
	} else {
		fmt.Fprintln(s.Stderr, term.SafeLine(text))
	}
}

// makeNumbered makes a worktree with the first of the names that is free, counting from 1.
func (s *site) makeNumbered(name func(n int) string, title string, setup worktree.Setup) (*worktree.Tree, error) {
	for n := 1; ; n++ {
		if !nameIsFree(s.App, name(n)) || worktree.CheckName(name(n)) != nil {
			continue
		}
		if tree, err := s.repo.Make(s.Context, name(n), title, setup); !errors.Is(err, worktree.ErrTaken) {
			return tree, err
		}
	}
}

func nameIsFree(a *app.App, name string) bool {
	session, known := a.Agents.Get(name)
	return mux.CheckName(name) == nil && (!known || !inUse(a, session))
}

// spawnIn starts a pane at the place in a worktree that stands for spec.Dir.
func (s *site) spawnIn(tree *worktree.Tree, spec mux.Spec) (*mux.Pane, error) {
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if user := s.paneIn(tree.Top); user != nil && user.Info().State == mux.Running {
		return nil, fmt.Errorf("%s is working in %s: choose another name", user.Name(), tree.Top)
	}
	s.prepareSolo()
	spec.Dir = tree.Top + strings.TrimPrefix(project.Resolve(s.Home, spec.Dir), s.place.Top)
	spec.ExtraEnv = slices.Concat(tree.Env(), spec.ExtraEnv)
	if info, err := os.Stat(spec.Dir); err != nil || !info.IsDir() {
		s.remark(fmt.Sprintf("%s is in no commit, so it starts in %s", strings.TrimPrefix(spec.Dir, tree.Top+"/"), tree.Dir))
		spec.Dir = tree.Dir
	}
	pane, err := s.App.Mux.Spawn(spec)
	if err != nil && tree.New {
		_, _ = tree.Remove(s.Context) // it can hold nothing but what setup made
		_ = s.repo.Sweep(s.Context)
	}
	return pane, err
}
