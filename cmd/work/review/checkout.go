package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/repo/worktree"
	"ragtime/mux/attention"
)

// Checkout is a folder that has the work's files.
type Checkout struct {
	Dir string
	// made is set for a worktree that was made for the reviewer, whose edits there are no part of the work.
	made *worktree.Tree
}

// IsCopy reports whether the folder is the reviewer's own.
func (c Checkout) IsCopy() bool { return c.made != nil }

// Checkout returns the folder that the work is in. A task that has been handed in is in none, and gets a worktree until Release.
// No setup is run there, since the work has not been approved.
func (l *Look) Checkout(ctx context.Context) (Checkout, error) {
	t := l.State()
	commit := cmp.Or(t.Landed, t.Commit)
	switch {
	case l.In != nil:
		return Checkout{Dir: l.In.Top}, nil
	case l.ShellID != "":
		return Checkout{Dir: l.Repo.Dir}, nil
	case commit == "":
		return Checkout{}, fmt.Errorf("%s has no worktree now: only its branch is left", l.Label())
	}
	repo, err := l.App.Work.Project(l.project).Open(ctx)
	if err != nil {
		return Checkout{}, err
	}
	for n := 1; ; n++ {
		tree, err := repo.Make(ctx, fmt.Sprint("review-", n), "Edits to "+t.Name(), worktree.Setup{Start: commit})
		if err == nil {
			return Checkout{Dir: tree.Top, made: tree}, nil
		} else if !errors.Is(err, worktree.ErrTaken) {
			return Checkout{}, err
		}
	}
}

// Release removes a copy. One that the human has changed stays, and they are told.
func (l *Look) Release(c Checkout) {
	if c.made == nil {
		return
	}
	if _, err := c.made.Remove(context.Background()); err != nil {
		text := fmt.Sprintf("your copy of %s stays in %s, as %v; `rt discard %s` removes it", l.Label(), c.Dir, err, c.made.Name)
		l.App.Attention.Add(attention.Item{Kind: attention.Notice, Text: text})
	}
}
