package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"
)

const landReason = "ragtime: land"

// ErrMoved means that a branch is no longer where it was.
var ErrMoved = errors.New("the branch has moved")

// errSwitched means that the user has switched to or from the branch since it was looked up.
var errSwitched = errors.New("the branch keeps being checked out and left")

// Advance moves a branch forward from one commit to another. If the branch is checked out, its files, index and
// submodules move with it, and with an error none of them has changed. The user's edits stay: one in a file that
// changes is carried over if it merges cleanly, and anything else of theirs that would be lost is an *InTheWay.
// A branch that has the commit already is left as it is.
func (r Repo) Advance(ctx context.Context, branch, from, to string) error {
	ctx = context.WithoutCancel(ctx)
	return r.atBranch(ctx, branch, from, to, (*move).apply, func() error { return r.advanceAlone(ctx, branch, from, to) })
}

// CanAdvance returns the error that Advance would, as far as that is known beforehand. It changes nothing.
func (r Repo) CanAdvance(ctx context.Context, branch, from, to string) error {
	return r.atBranch(ctx, branch, from, to, (*move).try, func() error { return nil })
}

// atBranch takes a step if the branch is still at from: inCheckout where it is checked out, and else alone.
func (r Repo) atBranch(ctx context.Context, branch, from, to string, inCheckout func(*move, context.Context) error, alone func() error) error {
	if r.objects != "" {
		return errScratch
	}
	if err := r.Recover(ctx); err != nil {
		return err
	}
	changes := InBackground(ctx, func(ctx context.Context) ([]PathChange, error) { return r.PathChanges(ctx, from, to) })
	defer func() { _, _ = changes() }()
	ref, err := r.locate(ctx, branch)
	for tries := 3; err == nil && ref.Commit == from && from != to; tries-- {
		var failure error
		if checkout, checkedOut := r.checkoutOf(ref); checkedOut {
			failure = checkout.moving(ctx, ref.Branch, from, to, changes, inCheckout)
		} else if top := r.rewriting(ref.Branch); top != "" {
			return fmt.Errorf("%s is being rebased or bisected in %s", branch, top)
		} else {
			failure = alone()
		}
		if failure == nil {
			return nil
		}
		// If the user has committed or switched meanwhile, that is the cause, whatever git said.
		was := ref
		if ref, err = r.locate(ctx, branch); err != nil || tries == 0 || ref == was && !errors.Is(failure, errSwitched) {
			return errors.Join(failure, err)
		}
	}
	if err != nil || ref.Commit == to {
		return err
	}
	if ref.Commit != "" {
		if has, err := r.IsAncestor(ctx, to, ref.Commit); has || err != nil {
			return err
		}
	}
	return ErrMoved
}

// advanceAlone moves a branch that is not checked out.
func (r Repo) advanceAlone(ctx context.Context, branch, from, to string) error {
	for began := time.Now(); time.Since(began) < 2*time.Second && r.maySwitch(ctx); {
		time.Sleep(10 * time.Millisecond)
	}
	refs := r.NewRefWriter(ctx, landReason)
	defer refs.Close()
	if err := refs.prepare(RefUpdate{Ref: Heads + branch, From: from, To: to}); err != nil {
		return err
	}
	ref, err := r.locate(ctx, branch)
	if _, checkedOut := r.checkoutOf(ref); checkedOut {
		return errSwitched
	} else if err != nil {
		return err
	}
	return refs.commit()
}

// maySwitch reports whether the user may be in the middle of a switch. That reads its branch first and sets HEAD last.
// In between, all that shows is the index's lock, and then a new index that differs from HEAD.
func (r Repo) maySwitch(ctx context.Context) bool {
	age := func(name string) time.Duration { return time.Since(stampOf(filepath.Join(r.GitDir, name)).time()) }
	if age("index.lock") < 10*time.Second {
		return true
	} else if age("index") > settleTime {
		return false
	}
	staged, _ := r.Staged(ctx, "HEAD") // on a branch with no commit, there is no telling
	return len(staged) > 0
}
