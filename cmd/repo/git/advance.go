package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/term"
)

// Ref is a branch, and where it is checked out.
type Ref struct {
	Branch, Commit string
	Checkout       string // the top of a checkout, or ""
}

// Refs returns those of the branches that exist.
func (r Repo) Refs(ctx context.Context, branches ...string) (refs []Ref, err error) {
	args := []string{"for-each-ref", "--format=%(refname:lstrip=2)%00%(objectname)%00%(worktreepath)"}
	for _, branch := range branches {
		args = append(args, Heads+branch)
	}
	out, err := r.Run(ctx, args...)
	for line := range strings.SplitSeq(out, "\n") {
		if f := strings.Split(line, "\x00"); len(f) == 3 && slices.Contains(branches, f[0]) { // a pattern also takes in all below it
			refs = append(refs, Ref{f[0], f[1], f[2]})
		}
	}
	return refs, err
}

// Ref is Refs for one branch. If there is none, its Commit is "".
func (r Repo) Ref(ctx context.Context, branch string) (Ref, error) {
	refs, err := r.Refs(ctx, branch)
	return append(refs, Ref{Branch: branch})[0], err
}

// checkoutOf returns the checkout that a branch is in, if it is in one whose folder is there.
func (r Repo) checkoutOf(ref Ref) (Repo, bool) {
	if _, err := os.Stat(ref.Checkout); err != nil {
		return Repo{}, false
	}
	if linked, err := r.Worktree(ref.Checkout); err == nil && ref.Checkout != r.Dir {
		return linked, true
	}
	if r.GitDir == r.CommonDir || ref.Checkout == r.Dir { // git misnames a main checkout whose git directory is elsewhere
		return r, !r.Bare
	}
	return r.At(ref.Checkout, r.CommonDir), ref.Checkout != r.CommonDir
}

// ErrMoved means that a branch is no longer where it was.
var ErrMoved = errors.New("the branch has moved")

// InTheWay is the error for changes of the user's that keep a branch from moving. A commit that leaves those paths alone could land.
type InTheWay struct {
	Checkout string
	Paths    []string // of the files that the commits change, as ChangedPaths gives them
}

func (e *InTheWay) Error() string {
	return fmt.Sprintf("your own %s in %s would be overwritten; commit, stash or move what is yours", term.Some(e.Paths, 5), e.Checkout)
}

// Advance moves a branch forward from one commit to another, with the files of the checkout that it is
// in, if any. No edit, staged change or ignored file there is touched: if one is in the way, the error
// names it. A branch that has the commit already is left as it is.
func (r Repo) Advance(ctx context.Context, branch, from, to string) error {
	ctx = context.WithoutCancel(ctx) // half a checkout would look like the user's own edits
	ref, err := r.Ref(ctx, branch)
	if err != nil {
		return err
	}
	if ref.Commit == from {
		err = r.advance(ctx, ref, to)
		// Only the branch itself says how that went.
		now, unread := r.Resolve(ctx, Heads+branch)
		if ref.Commit = now; unread != nil || now == from && err != nil {
			return errors.Join(err, unread)
		}
	}
	if ref.Commit == to {
		return nil
	}
	if ref.Commit != "" {
		if has, err := r.IsAncestor(ctx, to, ref.Commit); has || err != nil {
			return err
		}
	}
	return ErrMoved
}

// underWay are what git keeps while a command waits for the user, on a branch.
var underWay = []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "rebase-apply"}

func (r Repo) advance(ctx context.Context, ref Ref, to string) error {
	if top := r.rewriting(ref.Branch); top != "" {
		return fmt.Errorf("%s is being rebased or bisected in %s", ref.Branch, top)
	}
	checkout, ok := r.checkoutOf(ref)
	if !ok {
		_, err := r.Run(ctx, "update-ref", "-m", "ragtime: land", Heads+ref.Branch, to, ref.Commit)
		return err
	}
	if slices.ContainsFunc(underWay, checkout.Has) { // its --abort would no longer go back
		return fmt.Errorf("a merge, cherry-pick, revert or am is under way in %s; finish or abort it", checkout.Dir)
	}
	if deleted, err := checkout.deletedAndChanged(ctx, ref.Commit, to); err != nil {
		return err
	} else if len(deleted) > 0 {
		return fmt.Errorf("%s, which you have deleted in %s, would come back; commit or stash that", term.Some(deleted, 5), checkout.Dir)
	}
	_, err := checkout.Do(ctx, Cmd{
		Args: []string{
			"--config-env=branch." + ref.Branch + ".mergeoptions=NOTHING", "-c", "pull.twohead=ort",
			"merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", to,
		},
		Env: []string{"NOTHING=", "GIT_REFLOG_ACTION=ragtime: land"},
	})
	failure, failed := errors.AsType[*Error](err)
	if !failed {
		return nil
	}
	var files []string
	for line := range strings.Lines(failure.Stderr) {
		if strings.HasPrefix(line, "\t") || strings.HasPrefix(line, "  ") {
			files = append(files, strings.TrimSpace(line))
		}
	}
	if len(files) > 0 {
		return &InTheWay{checkout.Dir, files}
	}
	first, _, _ := strings.Cut(failure.Stderr, "\n")
	return fmt.Errorf("in %s, git says: %s", checkout.Dir, first)
}

// deletedAndChanged returns the files that differ between two commits, and that the user has deleted or renamed
// without telling git. A merge takes that for no edit, and would write them again.
func (r Repo) deletedAndChanged(ctx context.Context, from, to string) ([]string, error) {
	out, err := r.Run(ctx, "diff-tree", "-r", "-z", "--name-only", "--diff-filter=MT", from, to, "--")
	absent := slices.DeleteFunc(Fields(out), func(file string) bool {
		_, err := os.Lstat(filepath.Join(r.Dir, file))
		return err == nil
	})
	if err != nil || len(absent) == 0 {
		return nil, err
	}
	out, err = r.Run(ctx, "ls-files", "-z", "--deleted") // which leaves out what a sparse checkout does
	slices.Sort(absent)
	return slices.DeleteFunc(Fields(out), func(file string) bool {
		_, changed := slices.BinarySearch(absent, file)
		return !changed
	}), err
}

// Fingerprint sums up all that could keep Advance from moving a branch.
func (r Repo) Fingerprint(ctx context.Context, branch string) string {
	ref, _ := r.Ref(ctx, branch) // a failure is one more state
	state := []any{ref, r.rewriting(branch)}
	if checkout, ok := r.checkoutOf(ref); ok {
		status, _ := checkout.Run(ctx, "status", "--porcelain", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
		state = append(state, status, checkout.Has("index.lock"), slices.ContainsFunc(underWay, checkout.Has))
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, state...)))
}

// FoldersToWatch returns those in which something changes when a branch moves and, if to is not "", when what
// keeps Advance from moving it there goes away. Some may not exist.
func (r Repo) FoldersToWatch(ctx context.Context, branch, to string) []string {
	folders := map[string]bool{r.CommonDir + "/reftable": true}
	above := func(top, file string) {
		for file != "." {
			file = filepath.Dir(file)
			folders[filepath.Join(top, file)] = true
		}
	}
	above(r.CommonDir, Heads+branch)
	if to != "" {
		for _, linked := range r.Worktrees() {
			folders[linked.GitDir] = true
		}
		ref, _ := r.Ref(ctx, branch) // then there are fewer
		if checkout, ok := r.checkoutOf(ref); ok {
			changed, _ := r.Run(ctx, "diff-tree", "-r", "-z", "--name-only", ref.Commit, to, "--")
			for _, file := range Fields(changed) {
				above(checkout.Dir, file)
			}
		}
	}
	return slices.Collect(maps.Keys(folders))
}
