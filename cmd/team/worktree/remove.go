package worktree

import (
	"context"
	"fmt"
	"os"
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
	r := t.repo
	base, err := r.git(ctx, r.Root, "rev-parse", "HEAD")
	if err != nil {
		return err
	}
	// The agent may have left its branch for another, or for none.
	unmerged, err := r.git(ctx, t.Top, "rev-list", "--count", "--ignore-missing", "HEAD", "refs/heads/"+t.Branch, "--not", base)
	switch {
	case err != nil:
		return err
	case unmerged == "1":
		return fmt.Errorf("it has 1 unmerged commit (branch %s)", t.Branch)
	case unmerged != "0":
		return fmt.Errorf("it has %s unmerged commits (branch %s)", unmerged, t.Branch)
	}
	done, err := t.private(ctx, setupDone)
	list, _ := os.ReadFile(done) // with no setup, every ignored file is the agent's
	bySetup := strings.Split(string(list), "\n")
	if ignored = slices.DeleteFunc(ignored, func(path string) bool { return slices.Contains(bySetup, path) }); len(ignored) > 0 {
		return fmt.Errorf("it has ignored files that setup did not make (%s)", some(ignored))
	}
	return err
}

// status lists the paths that are not committed. Its flags overrule settings that would hide some.
func (t Tree) status(ctx context.Context) (changed, ignored []string, err error) {
	out, err := t.repo.git(ctx, t.Top, "status", "--porcelain", "--ignored", "--untracked-files=normal", "--ignore-submodules=none")
	for line := range strings.Lines(out) {
		if path := strings.TrimSuffix(line[3:], "\n"); line[0] == '!' {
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
