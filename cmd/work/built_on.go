package work

import (
	"context"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// builtOn returns the user's commits that the work started from and the target lacks, if it does not merge without them.
// They are not its work, and sending it back would only have its author copy their lines in.
func (d *draft) builtOn(ctx context.Context) ([]git.Logged, error) {
	if d.clashing == "" || d.unrelated {
		return nil, nil
	}
	repo := d.repo.Git
	started, err := repo.Log(ctx, git.Range{Tips: []string{d.fork}, Not: []string{d.target.Tip}})
	if len(started) == 0 || err != nil {
		return nil, err
	}
	common, err := repo.MergeBase(ctx, d.fork, d.target.Tip)
	if common == "" || err != nil {
		return nil, err
	}
	if without, err := repo.Merge(ctx, d.fork, d.clashing, common); without.Conflicts == nil || err != nil {
		return nil, err // the conflict is with what the target has gained
	}
	awaited, err := d.onUsersBranches(ctx, started)
	if err != nil {
		return nil, err
	}
	h := &history{byID: map[string]git.Logged{}}
	for _, c := range started {
		h.byID[c.ID] = c
	}
	return d.notOnTarget(ctx, h, awaited)
}

// onUsersBranches leaves out merges, and what will never reach the target: commits that were dropped or amended, or have landed as one.
func (d *draft) onUsersBranches(ctx context.Context, started []git.Logged) ([]git.Logged, error) {
	refs, err := d.repo.Git.RefsUnder(ctx, git.Heads, "refs/remotes/")
	if err != nil {
		return nil, err
	}
	tips := []string{d.target.Tip}
	for _, ref := range refs {
		if !strings.Contains(ref.Name, "/rt/") {
			tips = append(tips, ref.Commit)
		}
	}
	onNone, err := d.repo.Git.Log(ctx, git.Range{Tips: []string{d.fork}, Not: tips})
	gone := map[string]bool{}
	for _, c := range onNone {
		gone[c.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(started), func(c git.Logged) bool { return gone[c.ID] || len(c.Parents) > 1 }), err
}
