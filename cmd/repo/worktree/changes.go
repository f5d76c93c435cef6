package worktree

import (
	"context"
	"io"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// Changes is some work, as the difference between two things that git holds.
type Changes struct {
	Repo     git.Repo // where to ask about them
	Base     string   // a commit
	Tree     string   // a tree or a commit
	Stranded []string // what is not in Tree, because no commit can carry it
}

// Changes returns all that was done in the worktree and has not landed, uncommitted and new files too.
func (t *Tree) Changes(ctx context.Context) (Changes, error) {
	s, err := t.Snapshot(ctx)
	return Changes{Repo: t.project.Git, Base: t.baseOf(ctx, s.Head), Tree: s.Tree, Stranded: s.Stranded}, err
}

// ChangesUpTo is Changes for a commit, in place of the worktree's files.
func (t *Tree) ChangesUpTo(ctx context.Context, commit string) (Changes, error) {
	tree, err := t.Git.TreeOf(ctx, commit)
	return Changes{Repo: t.project.Git, Base: t.baseOf(ctx, commit), Tree: tree}, err
}

// BranchLeftBy returns the branch of a worktree that is gone, or "" if that has gone too.
func (p *Project) BranchLeftBy(ctx context.Context, name string) string {
	if tip, _ := p.Git.Resolve(ctx, git.Heads+branchPrefix+name); tip == "" || CheckName(name) != nil {
		return ""
	}
	return branchPrefix + name
}

// BranchChanges is Changes for a worktree of which only the branch is left. With no branch either, ok is false.
func (p *Project) BranchChanges(ctx context.Context, name string) (c Changes, ok bool) {
	tip, _ := p.Git.Resolve(ctx, git.Heads+branchPrefix+git.Escape(name))
	base, err := p.Git.Run(ctx, "merge-base", "HEAD", tip)
	return Changes{Repo: p.Git, Base: base, Tree: tip}, err == nil
}

// Diff writes the changes as git's options say, such as --patch or --numstat. The text is the agent's, and not fit for a terminal.
func (c Changes) Diff(ctx context.Context, w io.Writer, options ...string) error {
	args := slices.Concat([]string{"diff-tree", "-r", "--find-renames"}, options, []string{"--end-of-options", c.Base, c.Tree, "--"})
	_, err := c.Repo.Do(ctx, git.Cmd{Args: args, Config: []string{"core.quotePath=false"}, Stdout: w})
	return err
}

// baseOf leaves out what the agent has merged in from the starting branch since, or rebased onto.
func (t *Tree) baseOf(ctx context.Context, head string) string {
	if head == t.Base {
		return head
	}
	args := []string{"merge-base", head, t.Base}
	refs, _ := t.Git.Run(ctx, "for-each-ref", "--format=%(objectname)", git.Heads+t.From, git.Heads+branchPrefix+queueName)
	if t.From != "" {
		args = append(args, strings.Fields(refs)...)
	}
	if base, err := t.Git.Run(ctx, args...); err == nil {
		return base
	}
	return t.Base
}

// Landed notes that the work up to a commit is on its target, so that only what follows counts as changed.
func (t *Tree) Landed(commit string) error {
	if t.Base == commit {
		return nil
	}
	t.Base = commit
	t.Landings++
	return t.save()
}
