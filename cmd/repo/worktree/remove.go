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
	"sync"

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
	if program := t.usedBy(); program != "" {
		return left, fmt.Errorf("%s is running in it", program)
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
	if err := t.checkMerged(ctx, tips, append(branches, t.From)); err != nil {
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
	changed, err := t.Git.Staged(ctx, s.Head) // a file may be staged, and edited back
	if s.Dirty {
		changed, err = t.Git.ChangedPaths(ctx, s.Head, s.Tree)
	}
	if len(changed) > 0 {
		return fmt.Errorf("it has uncommitted work (%s)", term.Some(changed, 1))
	}
	return err
}

var leftDetached = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^checkout: moving from [0-9a-f]{40,} `) })

// tips returns the commits that go with the worktree: its HEAD, its branch, and any that were made on
// a detached HEAD and left, which only its reflog remembers.
func (t *Tree) tips(ctx context.Context, head string) (tips []string, err error) {
	branch, err := t.Git.Resolve(ctx, git.Heads+t.Branch)
	tips = []string{head, branch}
	moves, _ := t.Git.Reflog(ctx, "HEAD") // there may be none
	var next string                       // the move after this one
	for _, move := range moves {
		commit, what := move.Commit, move.Reason
		arrived := strings.HasPrefix(what, "checkout:") || strings.HasPrefix(what, "reset:") || strings.HasPrefix(what, "branch:") || strings.TrimSpace(what) == ""
		if !arrived && leftDetached().MatchString(next) {
			tips = append(tips, commit)
		}
		next = what
	}
	tips = slices.DeleteFunc(tips, func(tip string) bool { return tip == "" })
	return slices.Compact(tips), err
}

func (t *Tree) checkMerged(ctx context.Context, tips, branches []string) error {
	p := t.project
	targets, holders := p.targets(ctx, t.Name, branches...)
	// A task's branch outlives the worktree, and the base is the user's or has landed.
	targets = append(targets, t.Base)
	safe := slices.Concat(targets, holders, p.refsUnder(ctx, git.Heads+branchPrefix+"task/"))
	for _, tip := range tips {
		n, err := p.Git.Count(ctx, git.Range{Tips: []string{tip}, Not: safe})
		if err != nil {
			return err
		} else if n == 0 || p.Merged(ctx, tip, targets...) {
			continue
		}
		where := tip[:7] + ", on no branch"
		if with, _ := p.Git.BranchesWith(ctx, tip); len(with) > 0 {
			where = "branch " + strings.TrimPrefix(with[0].Name, git.Heads)
		}
		return fmt.Errorf("it has %s (%s)", term.Count(n, "unmerged commit"), where)
	}
	return nil
}

// checkIgnored lets only those ignored files go that setup or .worktreeinclude can make again.
func (t *Tree) checkIgnored(ctx context.Context) error {
	ignored, err := t.Git.Ignored(ctx)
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
			case given.of(path).from == 0:
				others = append(others, top)
				return filepath.SkipAll
			case !given.of(path).unchanged(filepath.Join(t.Top, path), info, ended):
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
