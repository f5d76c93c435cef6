package worktree

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Remove deletes the worktree and its branch. If that would lose anything, it
// deletes nothing, and the error says what is there.
func (t Tree) Remove(ctx context.Context) error {
	if err := t.checkSpent(ctx); err != nil {
		return err
	}
	// Neither is forced, so git looks once more.
	r, ctx := t.repo, context.WithoutCancel(ctx)
	if _, err := r.git(ctx, r.Root, "worktree", "remove", t.Top); err != nil {
		return err
	}
	_, _ = r.git(ctx, r.Root, "branch", "--delete", t.Branch) // one that stays is used again
	return nil
}

func (t Tree) checkSpent(ctx context.Context) error {
	changed, ignored, err := t.status(ctx)
	if err != nil {
		return err
	}
	if len(changed) > 0 {
		return fmt.Errorf("it has uncommitted work (%s)", some(changed))
	}
	for _, check := range []func(context.Context) error{t.checkMerged, t.checkLeftBehind, t.checkOverlooked} {
		if err := check(ctx); err != nil {
			return err
		}
	}
	return t.checkIgnored(ctx, ignored)
}

func (t Tree) checkMerged(ctx context.Context) error {
	r := t.repo
	// A detached HEAD keeps nothing, and is how one looks at a branch that a worktree has.
	keepers := []string{"--exclude=" + branchPrefix + "*", "--branches", "--tags"}
	if branch, err := r.git(ctx, r.Root, "symbolic-ref", "--quiet", "HEAD"); err == nil && branch != "refs/heads/"+t.Branch {
		keepers = []string{branch}
	}
	// The agent may have left its branch for another, or for none.
	args := []string{"rev-list", "--count", "--ignore-missing", "HEAD", "refs/heads/" + t.Branch, "--not"}
	unmerged, err := r.git(ctx, t.Top, slices.Concat(args, keepers, []string{"--"})...)
	switch {
	case err != nil || unmerged == "0":
		return err
	case unmerged == "1":
		return fmt.Errorf("it has 1 unmerged commit (branch %s)", t.Branch)
	}
	return fmt.Errorf("it has %s unmerged commits (branch %s)", unmerged, t.Branch)
}

// checkLeftBehind looks for commits made on a detached HEAD, which only the worktree's own reflog remembers.
func (t Tree) checkLeftBehind(ctx context.Context) error {
	moves, err := t.repo.git(ctx, t.Top, "log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "HEAD", "--")
	if err != nil {
		return err
	}
	args := []string{"rev-list", "--max-count=1", "--abbrev-commit", "--ignore-missing"}
	for _, left := range regexp.MustCompile(`(?m)^checkout: moving from ([0-9a-f]{40,}) `).FindAllStringSubmatch(moves, -1) {
		args = append(args, left[1])
	}
	commit, err := t.repo.git(ctx, t.Top, append(args, "--not", "--all")...)
	if commit != "" {
		return fmt.Errorf("it has a commit that is on no branch (%s)", commit)
	}
	return err
}

// checkOverlooked looks for files marked assume-unchanged or skip-worktree, whose edits no status shows.
func (t Tree) checkOverlooked(ctx context.Context) error {
	files, err := t.repo.git(ctx, t.Top, "ls-files", "-vz")
	for entry := range strings.SplitSeq(files, "\x00") {
		if tag, path, ok := strings.Cut(entry, " "); ok && tag != "H" {
			if _, err := os.Lstat(filepath.Join(t.Top, path)); err == nil { // a sparse checkout marks what it leaves out
				return fmt.Errorf("it has a file whose changes git is told to overlook (%s)", path)
			}
		}
	}
	return err
}

// checkIgnored lets only those ignored files go that setup can make again.
func (t Tree) checkIgnored(ctx context.Context, ignored []string) error {
	bySetup, ended := t.madeBySetup(ctx)
	if others := without(ignored, bySetup); len(others) > 0 {
		return fmt.Errorf("it has ignored files that setup did not make (%s)", some(others))
	}
	for _, top := range ignored {
		err := filepath.Walk(filepath.Join(t.Top, top), func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.ModTime().After(ended) {
				return fmt.Errorf("it has ignored files that changed after setup (%s)", strings.TrimPrefix(path, t.Top+"/"))
			}
			return cmp.Or(err, ctx.Err())
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// status lists the paths that are not committed. Its flags overrule settings that would hide some.
func (t Tree) status(ctx context.Context) (changed, ignored []string, err error) {
	out, err := t.repo.git(ctx, t.Top, "status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=normal", "--ignore-submodules=none")
	for entry := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		if path := entry[3:]; entry[0] == '!' {
			ignored = append(ignored, path)
		} else {
			changed = append(changed, path)
		}
	}
	return changed, ignored, err
}

func some(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return fmt.Sprintf("%s and %d more", paths[0], len(paths)-1)
}

func without(paths, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(others, path)
		return found
	})
}
