package worktree

import (
	"context"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// Merged reports whether the work up to a commit is in any of the targets: merged, squashed or rebased.
func (p *Project) Merged(ctx context.Context, commit string, targets ...string) bool {
	return p.isIn(ctx, commit, targets) || slices.ContainsFunc(targets, func(target string) bool { return p.copiedTo(ctx, commit, target) })
}

// isIn reports whether any of the others has the commit itself.
func (p *Project) isIn(ctx context.Context, commit string, others []string) bool {
	n, err := p.Git.Count(ctx, git.Range{Tips: []string{commit}, Not: others, Limit: 1})
	return err == nil && n == 0
}

// copiedTo reports whether a target has the commit's changes, though not the commit.
func (p *Project) copiedTo(ctx context.Context, commit, target string) bool {
	r := p.Git
	target, _ = r.Resolve(ctx, target)
	base, err := r.MergeBase(ctx, commit, target)
	if target == "" || err != nil {
		return false
	}
	if has, _ := r.HasChanges(ctx, target, base, commit); has {
		return true
	}
	// The target may have changed the same lines since. Then look for the changes among its commits, one by one or as a whole.
	if copied, _ := r.AllCopied(ctx, commit, target); copied {
		return true
	}
	squashed, err := r.Commit(ctx, git.Commit{Tree: commit + "^{tree}", Parents: []string{base}, Message: "Squash"})
	copied, _ := r.AllCopied(ctx, squashed, target)
	return err == nil && copied
}

// targets returns where the work of the worktree with that name counts as merged, and the refs that only count if they have its very commits.
func (p *Project) targets(ctx context.Context, name string, more ...string) (targets, holders []string) {
	current, _ := p.Git.Branch(ctx)
	if current == "" || current == branchPrefix+name {
		// This is how one looks at a branch, and it keeps nothing.
		holders = slices.DeleteFunc(p.refsUnder(ctx, git.Heads, "refs/tags/"), func(ref string) bool { return strings.HasPrefix(ref, git.Heads+branchPrefix) })
	}
	var branches []string
	for _, branch := range append(more, current, branchPrefix+queueName) {
		if branch != "" && branch != branchPrefix+name {
			branches = append(branches, git.Heads+branch)
		}
	}
	refs, _ := p.Git.RefsUnder(ctx, branches...) // with no target, nothing is merged
	for _, ref := range refs {
		if targets = append(targets, ref.Name); ref.Upstream != "" {
			targets = append(targets, ref.Upstream)
		}
	}
	return targets, holders
}

// refsUnder returns no names if git fails. Then less work counts as safe.
func (p *Project) refsUnder(ctx context.Context, prefixes ...string) (names []string) {
	refs, _ := p.Git.RefsUnder(ctx, prefixes...)
	for _, ref := range refs {
		names = append(names, ref.Name)
	}
	return names
}

// dropSpentBranch deletes the branch of a worktree that is gone, if its work is merged or was discarded. Else it returns its tip.
func (p *Project) dropSpentBranch(ctx context.Context, name string) (tip string, err error) {
	if tip, err = p.Git.Resolve(ctx, git.Heads+branchPrefix+name); tip == "" {
		return "", err
	}
	targets, holders := p.targets(ctx, name)
	if !p.isIn(ctx, tip, slices.Concat(targets, holders, p.refsUnder(ctx, discardedRefs+name+"/"))) && !p.Merged(ctx, tip, targets...) {
		return tip, nil
	}
	if err := p.keepIfLoose(ctx, name, tip); err != nil {
		return "", err
	}
	return "", p.dropBranch(ctx, name)
}

// dropBranch refuses a branch that is checked out.
func (p *Project) dropBranch(ctx context.Context, name string) error {
	return p.Git.DeleteBranch(ctx, branchPrefix+name)
}

// keepIfLoose keeps, as a discard does, a commit that is about to be on no ref. That its work was squashed is only a judgement.
func (p *Project) keepIfLoose(ctx context.Context, name, commit string) error {
	others := slices.DeleteFunc(p.refsUnder(ctx, "refs/"), func(ref string) bool { return ref == git.Heads+branchPrefix+name })
	if p.isIn(ctx, commit, others) {
		return nil
	}
	_, err := p.keep(ctx, name, commit)
	return err
}
