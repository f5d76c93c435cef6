package git

import (
	"context"
	"slices"
	"strings"
)

// MergeBases is MergeBase that returns all of them, if none is the latest. With no commit in common, there are none.
func (r Repo) MergeBases(ctx context.Context, commit string, others ...string) ([]string, error) {
	others = slices.DeleteFunc(others, func(other string) bool { return other == "" })
	if len(others) == 0 {
		return nil, nil
	} else if slices.Contains(others, commit) {
		return []string{commit}, nil
	} else if c, _ := r.known(commit); len(c.parents) == 1 && r.isID(others[0]) && slices.Equal(c.parents, slices.Compact(slices.Clone(others))) {
		return others[:1], nil
	}
	out, err := r.run(ctx, slices.Concat([]string{"merge-base", "--all", "--end-of-options", commit}, others)...)
	if Exited(err, 1) {
		return nil, nil
	}
	return strings.Fields(out), err
}

// EmptyTree returns the id of the tree that has nothing.
func (r Repo) EmptyTree(ctx context.Context) (string, error) { return r.run(ctx, "mktree") }
