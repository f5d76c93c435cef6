package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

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
	ref, err := r.Ref(ctx, branch)
	for tries := 3; err == nil && ref.Commit == from && from != to; tries-- {
		var failure error
		if checkout, checkedOut := r.checkoutOf(ref); checkedOut {
			failure = checkout.moving(ctx, branch, from, to, changes, inCheckout)
		} else if top := r.rewriting(branch); top != "" {
			return fmt.Errorf("%s is being rebased or bisected in %s", branch, top)
		} else {
			failure = alone()
		}
		if failure == nil {
			return nil
		}
		// If the user has committed or switched meanwhile, that is the cause, whatever git said.
		was := ref
		if ref, err = r.Ref(ctx, branch); err != nil || tries == 0 || ref == was && !errors.Is(failure, errSwitched) {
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
	// A switch to the branch reads it first and sets HEAD last. In between, only its work on the index shows.
	for began := time.Now(); time.Since(began) < 2*time.Second; time.Sleep(10 * time.Millisecond) {
		if info, err := os.Lstat(filepath.Join(r.GitDir, "index.lock")); err != nil || time.Since(info.ModTime()) > 10*time.Second {
			break
		}
	}
	update, err := r.prepareUpdate(ctx, Heads+branch, from, to)
	if err != nil {
		return err
	}
	ref, err := r.Ref(ctx, branch)
	if _, checkedOut := r.checkoutOf(ref); checkedOut {
		err = errSwitched
	}
	return update.end(err)
}

// A preparedUpdate holds git's locks on a ref, and is sure that it is where it should be. If Ragtime dies, git lets go.
type preparedUpdate struct {
	orders io.WriteCloser
	wait   func() error
}

func (r Repo) prepareUpdate(ctx context.Context, ref, from, to string) (*preparedUpdate, error) {
	cmd, explain := r.process(ctx, command{Args: []string{"update-ref", "-m", "ragtime: land", "-z", "--stdin"}})
	orders, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, explain(err)
	}
	u := &preparedUpdate{orders, func() error { return explain(cmd.Wait()) }}
	fmt.Fprintf(orders, "start\x00update %s\x00%s\x00%s\x00prepare\x00", ref, to, from) // if git has ended, it gives no answer
	for lines := bufio.NewScanner(answers); lines.Scan(); {
		if lines.Text() == "prepare: ok" {
			return u, nil
		}
	}
	orders.Close()
	if err := u.wait(); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("git did not lock %s", ref)
}

// end makes the update, unless there is a reason not to, which it then returns.
func (u *preparedUpdate) end(reason error) error {
	if reason == nil {
		_, reason = io.WriteString(u.orders, "commit\x00")
	}
	u.orders.Close()
	if err := u.wait(); err != nil {
		return errors.Join(reason, err)
	}
	return reason
}
