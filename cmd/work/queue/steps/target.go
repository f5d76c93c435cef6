package steps

import (
	"context"
	"fmt"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/cmd/work/queue"
)

// A target is a branch that work lands on.
type target interface {
	// tip returns where it is now.
	tip(ctx context.Context) (string, error)
	// advance moves it forward. It may have that commit already, but if it is anywhere else, the error is git.ErrMoved.
	advance(ctx context.Context, from, to string) error
	// wait returns its tip when that, or what was in the way, is no longer as the order has it.
	wait(ctx context.Context, o queue.Order) (tip string)
}

// local is a branch of the user's repository.
type local struct {
	repo   git.Repo
	branch string
}

func (l local) tip(ctx context.Context) (string, error) {
	tip, err := l.repo.Resolve(ctx, git.Heads+l.branch)
	if tip == "" && err == nil {
		err = fmt.Errorf("%w %s to land on", work.ErrNoTarget, l.branch)
	}
	return tip, err
}

func (l local) advance(ctx context.Context, from, to string) error {
	return l.repo.Advance(ctx, l.branch, from, to)
}

func (l local) fingerprint(ctx context.Context) string { return l.repo.Fingerprint(ctx, l.branch) }

func (l local) wait(ctx context.Context, o queue.Order) (tip string) {
	until(ctx, l.repo.PathsToWatch(ctx, l.branch, o.Head), 100*time.Millisecond, func() bool {
		var err error
		if tip, err = l.tip(ctx); o.Tip == "" {
			o.Tip = tip
		}
		return err == nil && (tip != o.Tip || o.Fingerprint != "" && l.fingerprint(ctx) != o.Fingerprint)
	})
	return tip
}
