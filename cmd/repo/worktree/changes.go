package worktree

import (
	"context"

	"ragtime/cmd/repo/git"
)

// BranchLeftBy returns the branch of a worktree that is gone, or "" if that has gone too.
func (p *Project) BranchLeftBy(ctx context.Context, name string) string {
	if tip, _ := p.Git.Resolve(ctx, git.Heads+branchPrefix+name); tip == "" || CheckName(name) != nil {
		return ""
	}
	return branchPrefix + name
}

// HasProvided reports whether Provided can be true of any path.
func (t *Tree) HasProvided() bool { return exists(t.providedPath()) }

// Landed notes that the work up to a commit is on its target, so that only what follows counts as changed.
func (t *Tree) Landed(ctx context.Context, commit string) error {
	if t.Base == commit {
		return nil
	}
	if err := t.Git.UpdateRefs(ctx, "ragtime: landed", git.RefUpdate{Ref: t.baseRef(), To: commit}); err != nil {
		return err
	}
	stashes, err := t.Git.Reflog(ctx, "refs/stash")
	if err != nil {
		return err
	}
	t.Base, t.Stashes = commit, nil
	for _, stash := range stashes {
		t.Stashes = append(t.Stashes, stash.Commit)
	}
	t.Landings++
	return t.save()
}

// baseRef keeps the commit of the last landing from git gc. The target has only a copy of its changes.
func (t *Tree) baseRef() string { return "refs/rt/base/" + git.Escape(t.Name) }
