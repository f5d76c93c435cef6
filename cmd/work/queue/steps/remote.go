package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/cmd/work/queue"
)

// How long each waits for the network.
const (
	startPatience = 10 * time.Second // work that is starting, which can do with the tip that was fetched last
	fetchPatience = 2 * time.Minute
	pushPatience  = 20 * time.Minute
)

// remote is a branch on a remote.
type remote struct {
	service  *service
	repo     git.Repo
	branch   git.RemoteBranch
	follower string // the user's own branch
	log      io.Writer
}

// upstream is work.Service.Upstream.
func (s *service) upstream(ctx context.Context, p *work.Project, repo *worktree.Project, branch string, fetch bool) (t work.Target, err error) {
	settings, _ := p.Settings() // with a problem nothing lands, but work can be started and shown
	r := remote{service: s, repo: repo.Git}
	if r.branch, err = repo.Git.Upstream(ctx, branch, settings.Remote); err != nil {
		return t, err
	}
	t = work.Target{Branch: r.branch.Branch, Remote: r.branch.Remote, Ref: r.branch.Tracking()}
	if t.Tip, err = repo.Git.Resolve(ctx, t.Ref); err != nil {
		return t, err
	}
	if t.Tip == "" {
		t.Tip, err = r.tip(ctx)
		return t, err
	}
	// A claim on the mount cannot wait long, so on a slow network only one start in a minute fetches.
	if until, slow := s.slowUntil.Load(r.key()); fetch && (!slow || time.Now().After(until.(time.Time))) {
		ctx, cancel := context.WithTimeout(ctx, startPatience)
		defer cancel()
		fetched, _ := r.tip(ctx) // the queue tells of a failure, if that lasts
		t.Tip = cmp.Or(fetched, t.Tip)
	}
	return t, nil
}

func (r remote) key() string { return r.repo.CommonDir + " " + r.branch.String() }

func (r remote) tip(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, fetchPatience, fmt.Errorf("it did not finish in %v; if there is much to fetch, do that by hand", fetchPatience))
	defer cancel()
	began := time.Now()
	tip, err := r.repo.Fetch(ctx, r.branch)
	if r.service.slowUntil.Delete(r.key()); time.Since(began) > time.Second {
		r.service.slowUntil.Store(r.key(), time.Now().Add(time.Minute))
	}
	if tip == "" && err == nil {
		err = fmt.Errorf("%w %s on %s to land on: push it first", work.ErrNoTarget, r.branch.Branch, r.branch.Remote)
	}
	return tip, err
}

func (r remote) advance(ctx context.Context, from, to string) error {
	pushing, cancel := context.WithTimeoutCause(ctx, pushPatience, fmt.Errorf("it did not finish in %v", pushPatience))
	defer cancel()
	fetchURL, pushURL, err := r.repo.RemoteURLs(ctx, r.branch.Remote)
	if err != nil {
		return err
	}
	tip, err := to, r.repo.Push(pushing, r.branch, from, to)
	if err != nil || fetchURL != pushURL { // the line may have been cut after the remote took it, or a fork may have taken it
		var unread error
		switch tip, unread = r.tip(ctx); {
		case (err == nil || errors.Is(err, git.ErrMoved)) && tip == from:
			return fmt.Errorf("%s is not at the same commit where it is fetched from and where it is pushed to", r.branch)
		case unread != nil || tip == from:
			return cmp.Or(err, unread)
		}
		if has, err := r.repo.IsAncestor(ctx, to, tip); !has {
			return cmp.Or(err, git.ErrMoved)
		}
	}
	if err := r.repo.FastForward(ctx, r.follower, tip); err != nil {
		fmt.Fprintf(r.log, "%s stays where it is: %v\n", r.follower, err)
	}
	return nil
}

// wait asks the remote only if it is the tip that matters. Otherwise the job's timeout ends it, and the step that failed asks.
func (r remote) wait(ctx context.Context, o queue.Order) (tip string) {
	if o.Tip == "" {
		<-ctx.Done()
	}
	until(ctx, nil, time.Second, func() bool {
		tip, _ = r.tip(ctx) // then it asks again
		return tip != "" && tip != o.Tip
	})
	return tip
}
