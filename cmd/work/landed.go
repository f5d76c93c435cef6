package work

import (
	"context"
	"errors"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
)

// Landed clears up after tasks whose work is on the target. It takes them as they were before they were marked
// done, and may be called twice. What it fails to do does no harm: a branch stays, or the same changes merge again, to no effect.
func Landed(ctx context.Context, repo *worktree.Project, tasks ...task.Task) (err error) {
	spent := map[string]string{}
	for _, t := range tasks {
		spent[BranchOf(t.ID)] = t.Commit
		if t.Landing == nil || t.Landing.OutsideCommit == "" {
			continue
		}
		if tree := repo.TreeAt(ctx, t.Landing.Outside); tree != nil {
			err = errors.Join(err, tree.Landed(ctx, t.Landing.OutsideCommit))
		}
	}
	return errors.Join(err, dropBranches(ctx, repo.Git, spent))
}

// dropBranches deletes each branch that is still at its commit, and is not checked out.
func dropBranches(ctx context.Context, repo git.Repo, commits map[string]string) error {
	var names []string
	for name := range commits {
		names = append(names, name)
	}
	if names == nil {
		return nil
	}
	refs, err := repo.Refs(ctx, names...)
	var updates []git.RefUpdate
	for _, ref := range refs {
		if ref.Commit != "" && ref.Commit == commits[ref.Branch] && ref.Checkout == "" {
			updates = append(updates, git.RefUpdate{Ref: git.Heads + ref.Branch, From: ref.Commit})
		}
	}
	return errors.Join(err, repo.UpdateRefs(ctx, "ragtime: landed", updates...))
}
