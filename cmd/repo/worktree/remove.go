package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/term"
)

// Remove deletes the worktree and its branch. If that would lose anything, it deletes nothing, and the
// error says what is there. Work is safe in the user's branch, the one that it started from,
// rt/landed, any of the further branches, and their upstreams. left is as for Delete.
func (t *Tree) Remove(ctx context.Context, branches ...string) (left string, err error) {
	p := t.project
	if t.lockedByUser() {
		return left, errors.New("it is locked (git worktree lock)")
	}
	s, err := t.Snapshot(ctx)
	if err != nil {
		return left, err
	}
	if err := t.checkCommitted(ctx, s); err != nil {
		return left, err
	}
	tips, err := t.tips(ctx, s.Head)
	if err != nil {
		return left, err
	}
	if err := t.checkMerged(ctx, tips, p.targets(ctx, t.Name, append(branches, t.From)...)); err != nil {
		return left, err
	}
	if err := t.checkIgnored(ctx); err != nil {
		return left, err
	}
	ctx = context.WithoutCancel(ctx)
	for _, tip := range tips {
		if err := p.keepIfLoose(ctx, t.Name, tip); err != nil {
			return left, err
		}
	}
	if left, err = t.Delete(ctx); err == nil {
		_ = p.dropBranch(ctx, t.Name) // one that stays is spent, and goes when its name is next used
	}
	return left, err
}

func (t *Tree) checkCommitted(ctx context.Context, s git.Snapshot) error {
	if len(s.Stranded) > 0 {
		return fmt.Errorf("it has %s", term.Some(s.Stranded, 1))
	}
	args := []string{"diff-index", "--cached", "-z", "--name-only", s.Head} // a file may be staged, and edited back
	if s.Dirty {
		args = []string{"diff-tree", "-r", "-z", "--name-only", s.Head, s.Tree}
	}
	changed, err := t.Git.Run(ctx, args...)
	if changed != "" {
		return fmt.Errorf("it has uncommitted work (%s)", term.Some(git.Fields(changed), 1))
	}
	return err
}

var leftDetached = regexp.MustCompile(`^checkout: moving from [0-9a-f]{40,} `)

// tips returns the commits that go with the worktree: its HEAD, its branch, and any that were made on
// a detached HEAD and left, which only its reflog remembers.
func (t *Tree) tips(ctx context.Context, head string) (tips []string, err error) {
	branch, err := t.Git.Resolve(ctx, git.Heads+t.Branch)
	tips = []string{head, branch}
	moves, _ := t.Git.Run(ctx, "log", "--walk-reflogs", "--format=%H %gs", "HEAD", "--") // there may be no reflog
	var next string                                                                      // the move after this one
	for move := range strings.Lines(moves) {
		commit, what, _ := strings.Cut(move, " ")
		arrived := strings.HasPrefix(what, "checkout:") || strings.HasPrefix(what, "reset:") || strings.HasPrefix(what, "branch:") || strings.TrimSpace(what) == ""
		if !arrived && leftDetached.MatchString(next) {
			tips = append(tips, commit)
		}
		next = what
	}
	tips = slices.DeleteFunc(tips, func(tip string) bool { return tip == "" })
	return slices.Compact(tips), err
}

func (t *Tree) checkMerged(ctx context.Context, tips, targets []string) error {
	p := t.project
	// A task's branch outlives the worktree, and the base is the user's or has landed.
	safe := append(targets, t.Base, "--glob="+git.Heads+branchPrefix+"task/*")
	for _, tip := range tips {
		if p.Merged(ctx, tip, safe...) {
			continue
		}
		n, err := p.count(ctx, []string{tip}, safe)
		if err != nil {
			return err
		}
		where, _ := p.Git.Run(ctx, "for-each-ref", "--count=1", "--contains", tip, "--format=branch %(refname:short)", git.Heads)
		if n == "1" {
			return fmt.Errorf("it has 1 unmerged commit (%s)", cmp.Or(where, tip[:7]+", on no branch"))
		}
		return fmt.Errorf("it has %s unmerged commits (%s)", n, cmp.Or(where, tip[:7]+", on no branch"))
	}
	return nil
}

// checkIgnored lets only those ignored files go that setup or .worktreeinclude can make again.
func (t *Tree) checkIgnored(ctx context.Context) error {
	ignored, err := t.ignored(ctx)
	if err != nil {
		return err
	}
	given, ended := t.loadProvided()
	var others []string
	for _, top := range ignored {
		err := filepath.Walk(filepath.Join(t.Top, top), func(path string, info fs.FileInfo, err error) error {
			path = strings.TrimPrefix(path, t.Top+"/")
			switch {
			case err != nil || info.IsDir():
			case !given.covers(path):
				others = append(others, top)
				return filepath.SkipAll
			case info.ModTime().After(ended):
				return fmt.Errorf("it has ignored files that changed after setup (%s)", path)
			}
			return cmp.Or(err, ctx.Err())
		})
		if err != nil {
			return err
		}
	}
	if len(others) > 0 {
		return fmt.Errorf("it has ignored files that setup did not make (%s)", term.Some(others, 1))
	}
	return nil
}
