package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// An Operation is a git command that has stopped for its user.
type Operation string

// The operations. Those of several steps have more to do when they go on.
const (
	Merging   Operation = "merge"
	Picking   Operation = "cherry-pick"
	Reverting Operation = "revert"
	Rebasing  Operation = "rebase or am"
	Sequence  Operation = "cherry-pick or revert"
	Bisecting Operation = "bisect"
)

// HasSteps reports whether the operation is on its way through several commits.
func (o Operation) HasSteps() bool { return o == Rebasing || o == Sequence || o == Bisecting }

// marks are what git keeps for each operation. With reftable, those that are refs are no files.
var marks = []struct {
	name  string
	means Operation
	ref   bool
}{
	{"rebase-merge", Rebasing, false}, {"rebase-apply", Rebasing, false}, {"sequencer", Sequence, false}, {"MERGE_HEAD", Merging, false},
	{"CHERRY_PICK_HEAD", Picking, true}, {"REVERT_HEAD", Reverting, true}, {"BISECT_START", Bisecting, false},
}

// UnderWay returns the operation that the checkout is in the middle of, or "".
func (r Repo) UnderWay(ctx context.Context) (Operation, error) {
	for _, mark := range marks {
		if r.Has(mark.name) {
			return mark.means, nil
		}
		if mark.ref && r.Has("reftable") {
			// A branch of that name would answer too, so ask what the name stands for.
			name, err := r.run(ctx, "rev-parse", "--quiet", "--verify", "--symbolic-full-name", mark.name)
			if name == mark.name {
				return mark.means, nil
			} else if err != nil && !Exited(err, 1) {
				return "", err
			}
		}
	}
	return "", nil
}

// EndOperation has git forget whatever is under way. It changes no file of the checkout.
func (r Repo) EndOperation(ctx context.Context) (err error) {
	var orders strings.Builder
	for _, mark := range marks {
		err = errors.Join(err, os.RemoveAll(filepath.Join(r.GitDir, mark.name)))
		if mark.ref {
			fmt.Fprintf(&orders, "delete %s\n", mark.name)
		}
	}
	if r.Has("reftable") {
		_, failed := r.do(ctx, command{Args: []string{"update-ref", "--no-deref", "--stdin"}, Stdin: orders.String()})
		err = errors.Join(err, failed)
	}
	return err
}

// AwaitIndex gives a git that is at work in the checkout, as in a commit with a slow hook, time to finish.
// It never removes the lock, which may be someone else's.
func (r Repo) AwaitIndex(ctx context.Context) error {
	const patience = 30 * time.Second
	lock := filepath.Join(r.GitDir, "index.lock")
	for began := time.Now(); r.Has("index.lock"); {
		if time.Since(began) > patience {
			return fmt.Errorf("git is still at work in %s; if it is not, remove %s", r.Dir, lock)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(10 * time.Millisecond):
		}
	}
	return nil
}

// rewriting returns the checkout that has left a branch for now, and will set it when it is done.
func (r Repo) rewriting(branch string) string {
	main := r.At(filepath.Dir(r.CommonDir), r.CommonDir)
	for _, checkout := range append([]Repo{r, main}, r.Worktrees()...) {
		for _, name := range []string{"rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START"} {
			text, _ := os.ReadFile(filepath.Join(checkout.GitDir, name)) // there is seldom one
			if words := strings.Fields(string(text)); slices.Contains(words, Heads+branch) || slices.Contains(words, branch) {
				return checkout.Dir
			}
		}
	}
	return ""
}

// Has reports whether the checkout's git directory has a file or folder.
func (r Repo) Has(name string) bool {
	_, err := os.Lstat(filepath.Join(r.GitDir, name))
	return err == nil
}
