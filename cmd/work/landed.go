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
// The notes are for the human.
func Landed(ctx context.Context, repo *worktree.Project, tasks ...task.Task) (notes []string, err error) {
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
	moved, failed := dropBranches(ctx, repo.Git, spent)
	for _, branch := range moved {
		notes = append(notes, branch+" was changed after its task was handed in. That change has not landed, and is kept there")
	}
	return notes, errors.Join(err, failed)
}

// dropBranches deletes each branch that is still at its commit, and is not checked out. It returns those that are at another.
func dropBranches(ctx context.Context, repo git.Repo, commits map[string]string) (moved []string, err error) {
	var names []string
	for name := range commits {
		names = append(names, name)
	}
	if names == nil {
		return nil, nil
	}
	writer := repo.NewRefWriter(ctx, "ragtime: landed")
	defer writer.Close()
	refs, err := repo.Refs(ctx, names...)
	var updates []git.RefUpdate
	for _, ref := range refs {
		if ref.Commit != commits[ref.Branch] {
			moved = append(moved, ref.Branch)
		} else if ref.Checkout == "" {
			updates = append(updates, git.RefUpdate{Ref: git.Heads + ref.Branch, From: ref.Commit})
		}
	}
	return moved, errors.Join(err, writer.Update(updates...))
}
