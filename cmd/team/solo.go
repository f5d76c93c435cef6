package team

import (
	"errors"
	"fmt"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/term"
)

// SpawnInWorktree starts one pane outside any team, in a worktree of the
// project that spec.Dir is in. The worktree is named after the pane.
func SpawnInWorktree(call *command.Call, spec mux.Spec, setup string) (*mux.Pane, error) {
	s, err := siteAt(call, spec.Dir)
	if err != nil {
		return nil, err
	}
	if err := s.CheckWorktrees(); err != nil {
		return nil, err
	}
	unlock, err := s.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()

	name := spec.Name
	for n := 1; name == ""; n++ {
		if free := fmt.Sprintf("work-%d", n); s.repo().Tree(free).Unused(s.Context) {
			name = free
		}
	}
	if err := mux.CheckName(name); err != nil {
		return nil, err
	}
	tree := s.repo().Tree(name)
	made := tree.Unused(s.Context)
	if user := s.paneIn(tree.Top); user != nil && user.Info().State == mux.Running {
		return nil, fmt.Errorf("%s is working in %s: choose another name", user.Name(), tree.Top)
	}
	if spec.Dir, err = tree.Open(s.Context); err != nil {
		return nil, err
	}
	if err := tree.Setup(s.Context, spec.Dir, setup, func() {}); err != nil {
		return nil, errors.New(term.SafeText(err.Error()))
	}
	pane, err := s.App.Mux.Spawn(spec)
	if err != nil && made {
		_ = tree.Remove(s.Context) // it stays if setup left work in it
	}
	return pane, err
}
