package git

import (
	"context"
	"strings"
)

// A knownCommit is one that this job has read or made. Commits never change, so git need not be asked again.
type knownCommit struct {
	tree    string
	parents []string // nil if they were not read
}

func (r Repo) known(commit string) (knownCommit, bool) {
	value, _ := r.commits.Load(commit)
	c, ok := value.(knownCommit)
	return c, ok
}

func (r Repo) learn(commit string, c knownCommit) {
	if r.isID(commit) && r.isID(c.tree) {
		r.commits.Store(commit, c)
	}
}

func (r Repo) isID(name string) bool {
	return len(name) == len(r.noID) && strings.Trim(name, "0123456789abcdef") == ""
}

// TreeOf returns the id of a commit's tree.
func (r Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	if c, ok := r.known(commit); ok {
		return c.tree, nil
	}
	tree, err := r.run(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
	if err == nil {
		r.learn(commit, knownCommit{tree: tree})
	}
	return tree, err
}
