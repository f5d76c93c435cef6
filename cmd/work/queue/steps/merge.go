package steps

import (
	"cmp"
	"context"
	"errors"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/cmd/work/queue"
)

const mostConflicts = 200 // they are kept in a record

// A batch is the commits of a merge so far.
type batch struct {
	*step
	tip, head, tree string
	fingerprint     string
}

// merge makes a commit of each task's changes, one on another. The target stays where it is.
func (st *step) merge(ctx context.Context) (r result, err error) {
	if _, err := st.project.Refresh(); err != nil {
		return r, err
	}
	if err := st.open(ctx); err != nil {
		return r, err
	}
	first := git.InBackground(ctx, func(ctx context.Context) (string, error) { // so that its tree is known by the time that it is needed
		if len(st.Parts) == 0 {
			return "", nil
		}
		return st.repo.Git.Resolve(ctx, st.Parts[0].Commit)
	})
	if r.Place, r.Tip, err = st.findTarget(ctx); err == nil && r.Place.Remote != "" {
		r.Tip, err = st.target.tip(ctx)
	}
	if err == nil {
		err = st.project.CheckTarget(ctx, st.repo.Git, r.Place.Name, r.Tip)
	}
	_, _ = first()
	if err != nil {
		return r, err
	}
	b := &batch{step: st, tip: r.Tip, head: cmp.Or(st.Onto, r.Tip)}
	if st.Onto != "" && st.Tip != r.Tip { // what it was to build on can no longer land
		return r, nil
	}
	if b.tree, err = st.repo.Git.TreeOf(ctx, b.head); err != nil {
		return r, err
	}
	for _, part := range st.Parts {
		o, err := b.add(ctx, part)
		if err != nil {
			return r, err
		}
		if o.Landed || o.Empty && st.Via != work.ViaPR {
			st.clearUp(ctx, part)
		}
		r.Outcomes = append(r.Outcomes, o)
	}
	r.Fingerprint = b.fingerprint
	return r, nil
}

func (b *batch) add(ctx context.Context, part queue.Part) (o queue.Outcome, err error) {
	repo := b.repo.Git
	if part.Sent != "" && !isGone(ctx, repo, part.Sent) {
		if o.Landed, err = repo.IsAncestor(ctx, part.Sent, b.tip); o.Landed || err != nil {
			return o, err
		}
	}
	with, err := repo.Merge(ctx, part.Base, part.Commit, b.head)
	switch {
	case err != nil && isGone(ctx, repo, part.Commit):
		return queue.Outcome{Missing: true}, nil
	case err != nil:
		return o, err
	case with.Conflicts == nil && with.Tree != b.tree:
		return b.commit(ctx, part, with.Tree)
	case b.head == b.tip:
		o.Empty = with.Conflicts == nil
	case with.Conflicts != nil: // with the target, or only with a task that may yet fail?
		with, err = repo.Merge(ctx, part.Base, part.Commit, b.tip)
	}
	o.Conflicts = with.Conflicts[:min(len(with.Conflicts), mostConflicts)]
	return o, err
}

func (b *batch) commit(ctx context.Context, part queue.Part, tree string) (o queue.Outcome, err error) {
	t, err := b.task(part)
	if err != nil {
		return o, err
	}
	if o.Merged, err = b.repo.Git.Commit(ctx, git.Commit{Tree: tree, Parents: []string{b.head}, Message: work.Message(t), Sign: true}); err != nil {
		return o, err
	}
	if checkout, isLocal := b.target.(local); isLocal && part.Careful { // so that no check is spent on what cannot land
		if b.fingerprint == "" {
			b.fingerprint = checkout.fingerprint(ctx)
		}
		if way, ok := errors.AsType[*git.InTheWay](b.repo.Git.CanAdvance(ctx, checkout.branch, b.tip, o.Merged)); ok {
			changed, err := b.repo.Git.ChangedPaths(ctx, b.head, o.Merged)
			if o.InTheWay = inTheWayOf(way, changed); o.InTheWay != "" || err != nil {
				return o, err
			}
		}
	}
	b.head, b.tree = o.Merged, tree
	return o, nil
}
