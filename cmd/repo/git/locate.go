package git

import (
	"context"
	"fmt"
	"os"
	"strings"
)

// locate is Ref for a branch that is to move with its files. For an alias, it gives the branch that that stands for.
func (r Repo) locate(ctx context.Context, branch string) (Ref, error) {
	ref := Ref{Branch: branch}
	out, err := r.run(ctx, "worktree", "list", "--porcelain", "-z")
	var top, commit string
	for _, line := range Fields(out) {
		switch key, value, _ := strings.Cut(line, " "); {
		case key == "worktree":
			top = value
		case key == "HEAD":
			commit = value
		case key != "branch" || value != Heads+branch || commit == r.noID || !isThere(top):
		case ref.Checkout != "":
			return ref, fmt.Errorf("%s is checked out in both %s and %s: switch one of them to another branch", branch, ref.Checkout, top)
		default:
			ref.Commit, ref.Checkout = commit, top
		}
	}
	if ref.Checkout != "" || err != nil {
		return ref, err
	}
	out, err = r.run(ctx, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", Heads+branch)
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.Split(line, " "); len(f) == 3 && f[0] == Heads+branch {
			if meant, isAlias := strings.CutPrefix(f[2], Heads); isAlias {
				return r.locate(ctx, meant)
			}
			ref.Commit = f[1]
		}
	}
	return ref, err
}

func isThere(folder string) bool {
	_, err := os.Stat(folder)
	return err == nil
}

// checkoutOf returns the checkout that a branch is in, if locate has found one.
func (r Repo) checkoutOf(ref Ref) (Repo, bool) {
	if ref.Checkout == "" {
		return Repo{}, false
	}
	if ref.Checkout == r.Dir {
		return r, !r.Bare
	}
	if linked, err := r.Worktree(ref.Checkout); err == nil {
		return linked, true
	}
	if r.GitDir == r.CommonDir { // git misnames a main checkout whose git directory is elsewhere
		return r, !r.Bare
	}
	return r.At(ref.Checkout, r.CommonDir), ref.Checkout != r.CommonDir
}
