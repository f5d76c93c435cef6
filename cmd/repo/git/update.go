package git

import (
	"context"
	"fmt"
	"strings"
)

// UpdateRefs makes all the updates or none. It moves no files: for a branch that the user may have checked out, use Advance.
func (r Repo) UpdateRefs(ctx context.Context, reason string, updates ...RefUpdate) error {
	if len(updates) == 0 {
		return nil
	}
	w := r.NewRefWriter(ctx, reason)
	defer w.Close()
	return w.Update(updates...)
}

// SetBranch puts a branch at a commit, and makes it if need be. It moves no files.
func (r Repo) SetBranch(ctx context.Context, branch, commit string) error {
	if commit == "" {
		return fmt.Errorf("there is no commit to put %s at", branch)
	}
	return r.UpdateRefs(ctx, "ragtime", RefUpdate{Ref: Heads + branch, To: commit})
}

// DeleteBranch deletes a branch, merged or not, unless it is checked out.
func (r Repo) DeleteBranch(ctx context.Context, branch string) error {
	_, err := r.run(ctx, "branch", "--quiet", "--delete", "--force", "--", branch)
	return err
}

// A FullRef is any ref.
type FullRef struct {
	Name     string // in full
	Commit   string
	Upstream string // in full, or ""
}

// RefsUnder returns, by name, the refs that have one of the full names or lie below one.
func (r Repo) RefsUnder(ctx context.Context, names ...string) ([]FullRef, error) {
	return r.listRefs(ctx, append([]string{"--"}, names...)...)
}

// BranchesWith returns the branches that have a commit in their history.
func (r Repo) BranchesWith(ctx context.Context, commit string) ([]FullRef, error) {
	return r.listRefs(ctx, "--contains="+commit, Heads)
}

func (r Repo) listRefs(ctx context.Context, args ...string) (refs []FullRef, err error) {
	out, err := r.run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(objectname) %(upstream)"}, args...)...)
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.Split(line, " "); len(f) == 3 {
			refs = append(refs, FullRef{f[0], f[1], f[2]})
		}
	}
	return refs, err
}
