package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// A RefUpdate changes one ref.
type RefUpdate struct {
	Ref    string // in full, as in refs/heads/main, or HEAD
	To     string // a commit, or "" to delete the ref
	From   string // where it must be now, or "" for anywhere
	New    bool   // it must not exist yet
	detach bool   // HEAD leaves its branch behind
}

// A RefWriter is a git that waits to be told which refs to change. Most of a small command's time is git's start,
// so make the writer first, and work out the updates meanwhile. If Ragtime dies, git lets go of its locks.
type RefWriter struct {
	orders  io.WriteCloser // nil if git did not start
	answers *bufio.Scanner
	ended   func() error
}

// NewRefWriter starts one, which must be closed. If that fails, its first update says why. The reason is for the reflog.
func (r Repo) NewRefWriter(ctx context.Context, reason string) *RefWriter {
	failed := func(err error) *RefWriter { return &RefWriter{ended: func() error { return err }} }
	if r.objects != "" {
		return failed(errScratch)
	}
	cmd, explain := r.process(ctx, command{Args: []string{"update-ref", "-m", reason, "-z", "--stdin"}})
	orders, err := cmd.StdinPipe()
	if err != nil {
		return failed(err)
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return failed(err)
	}
	if err := cmd.Start(); err != nil {
		return failed(explain(err))
	}
	return &RefWriter{orders, bufio.NewScanner(answers), sync.OnceValue(func() error {
		orders.Close()
		return explain(cmd.Wait())
	})}
}

// Close drops what has not been committed.
func (w *RefWriter) Close() { _ = w.ended() }

// Update makes all the updates or none.
func (w *RefWriter) Update(updates ...RefUpdate) error {
	if err := w.prepare(updates...); err != nil {
		return err
	}
	return w.commit()
}

// prepare takes git's locks on the refs, and makes sure that each is where it should be.
func (w *RefWriter) prepare(updates ...RefUpdate) error {
	var orders strings.Builder
	for _, u := range updates {
		if u.detach {
			orders.WriteString("option no-deref\x00")
		}
		switch {
		case u.Ref == "HEAD" && u.To == "": // git would delete it, and no longer know the checkout
			return errors.New("there is no commit to put HEAD at")
		case !strings.HasPrefix(u.Ref, "refs/") && u.Ref != "HEAD" || strings.Contains(u.Ref+u.To+u.From, "\x00"):
			return fmt.Errorf("%q is not the full name of a ref", u.Ref)
		case u.To == "":
			fmt.Fprintf(&orders, "delete %s\x00%s\x00", u.Ref, u.From)
		case u.New:
			fmt.Fprintf(&orders, "create %s\x00%s\x00", u.Ref, u.To)
		default:
			fmt.Fprintf(&orders, "update %s\x00%s\x00%s\x00", u.Ref, u.To, u.From)
		}
	}
	return w.tell("start\x00"+orders.String(), "prepare")
}

func (w *RefWriter) commit() error { return w.tell("", "commit") }

// tell gives git some orders and a verb, and waits until it has done that.
func (w *RefWriter) tell(orders, verb string) error {
	if w.orders != nil {
		fmt.Fprintf(w.orders, "%s%s\x00", orders, verb) // if git has ended, it gives no answer
		for w.answers.Scan() {
			if w.answers.Text() == verb+": ok" {
				return nil
			}
		}
	}
	return cmp.Or(w.ended(), errors.New("git update-ref gave no answer"))
}
