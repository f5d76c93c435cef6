package git

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/bits"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Fingerprint sums up what could keep Advance from moving a branch, as far as that shows.
func (r Repo) Fingerprint(ctx context.Context, branch string) string {
	ref, err := r.locate(ctx, branch) // each failure here is one more state
	state := []any{ref, err, r.rewriting(ref.Branch), r.FilterCommands()}
	checkout, checkedOut := r.checkoutOf(ref)
	if checkedOut {
		status, _ := checkout.run(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all")
		operation, _ := checkout.UnderWay(ctx)
		state = append(state, status, checkout.Has("index.lock"), operation)
		for _, line := range Fields(status) {
			if line[1] == 'M' { // with another edit it may merge
				state = append(state, stampOf(filepath.Join(checkout.Dir, line[3:])))
			}
		}
	} else {
		checkout = r
	}
	for _, lock := range checkout.refLocks(ref.Branch) {
		state = append(state, stampOf(lock))
	}
	var disk unix.Statfs_t
	_ = unix.Statfs(checkout.Dir, &disk)
	state = append(state, bits.Len64(disk.Bavail)) // the free space, roughly
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, state...)))
}

// refLocks returns the files that git may make to lock a branch that is checked out here.
func (r Repo) refLocks(branch string) []string {
	const tables = "/reftable/tables.list.lock"
	return []string{r.CommonDir + "/" + Heads + branch + ".lock", r.GitDir + "/HEAD.lock", r.CommonDir + tables, r.GitDir + tables}
}

// maxWatched bounds the files of PathsToWatch, since on macOS each takes a descriptor.
const maxWatched = 256

// PathsToWatch returns the folders and files in which something changes when a branch moves and, if to is not "",
// when what keeps Advance from moving it there goes away. Some may not exist.
func (r Repo) PathsToWatch(ctx context.Context, branch, to string) []string {
	paths := map[string]bool{r.CommonDir + "/reftable": true}
	above := func(top, file string) {
		for file != "." {
			file = filepath.Dir(file)
			paths[filepath.Join(top, file)] = true
		}
	}
	above(r.CommonDir, Heads+branch)
	if to != "" {
		for _, linked := range r.Worktrees() {
			paths[linked.GitDir] = true
		}
		ref, _ := r.locate(ctx, branch) // then there are fewer
		if checkout, ok := r.checkoutOf(ref); ok {
			changed, _ := r.ChangedPaths(ctx, ref.Commit, to)
			for _, file := range changed {
				if above(checkout.Dir, file); len(changed) <= maxWatched {
					paths[filepath.Join(checkout.Dir, file)] = true
				}
			}
		}
	}
	return slices.Collect(maps.Keys(paths))
}
