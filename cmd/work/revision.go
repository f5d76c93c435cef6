package work

import (
	"cmp"
	"context"
	"fmt"

	"ragtime/cmd/repo/git"
)

// Revision is some work at one moment: the changes from Base to Tree. They are what is shown, and all that lands.
type Revision struct {
	Repo   git.Repo // where to ask about them
	Base   string   // a commit
	Tree   string
	Commit string // has Tree and descends from Base. Work that has not been saved may have none

	Held     []string // why it must not land unasked
	Stranded []string // what is not in Tree, because no commit can carry it

	baseTree string
}

// Empty reports whether the work changes nothing.
func (r Revision) Empty() bool { return r.baseTree == r.Tree }

// Revision returns the work as it is now, uncommitted and new files too. It moves no ref, and changes no file.
func (w *Work) Revision(ctx context.Context) (r Revision, err error) {
	t := w.Task
	if w.Repo == nil {
		return r, fmt.Errorf("task %s has no work of its own: nobody has done it in a worktree", t.ID)
	}
	r.Repo = w.Repo.Git
	switch {
	case t != nil && t.Landing == nil && t.Landed != "":
		r.Base, r.Tree = t.Landed+"^", t.Landed
	case t != nil && t.Landing == nil:
		r.Base, r.Tree = t.Commit, t.Commit
	case t != nil && w.Worktree == nil:
		r.Base, r.Tree, r.Held = t.Landing.Base, cmp.Or(t.Commit, t.Landing.Base), t.Held
	case t != nil:
		s, err := w.Worktree.Snapshot(ctx)
		if r.Base, r.Tree, r.Stranded = t.Landing.Base, s.Tree, s.Stranded; err != nil {
			return r, err
		}
	case w.Worktree != nil:
		c, err := Changes(ctx, w.Worktree)
		if r.Base, r.Tree, r.Stranded = c.Base, c.Tree, c.Stranded; err != nil {
			return r, err
		}
	case w.Branch != "":
		r.Tree = git.Heads + w.Branch
		if r.Base, err = r.Repo.MergeBase(ctx, r.Tree, "HEAD"); err != nil {
			return r, err
		}
	default:
		s, err := r.Repo.Snapshot(ctx, nil)
		r.Base, r.Tree, r.Stranded = s.Head, s.Tree, s.Stranded
		return r, err
	}
	if r.Tree, err = r.Repo.TreeOf(ctx, r.Tree); err == nil {
		r.baseTree, err = r.Repo.TreeOf(ctx, r.Base)
	}
	return r, err
}
