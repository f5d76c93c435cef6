package worktree

import (
	"context"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
)

// Merged reports whether the work up to a commit is in any of the targets: merged, squashed or rebased.
func (p *Project) Merged(ctx context.Context, commit string, targets ...string) bool {
	if n, err := p.count(ctx, []string{commit}, targets); err != nil || n == "0" {
		return err == nil
	}
	return slices.ContainsFunc(targets, func(target string) bool { return p.copiedTo(ctx, commit, target) })
}

// count returns how many commits lead to the tips and to none of the others.
func (p *Project) count(ctx context.Context, tips, others []string) (string, error) {
	return p.Git.Run(ctx, slices.Concat([]string{"rev-list", "--count", "--ignore-missing"}, tips, []string{"--not"}, others, []string{"--"})...)
}

// copiedTo reports whether a target has the commit's changes, though not the commit.
func (p *Project) copiedTo(ctx context.Context, commit, target string) bool {
	r := p.Git
	target, _ = r.Resolve(ctx, target)
	base, err := r.Run(ctx, "merge-base", target, commit)
	if err != nil {
		return false
	}
	if merged, err := r.Run(ctx, "merge-tree", "--write-tree", "--no-messages", target, commit); err == nil {
		if tree, _ := r.Run(ctx, "rev-parse", target+"^{tree}"); tree == merged {
			return true
		}
	}
	// The target may have changed the same lines since. Then look for the changes among its commits, one by one or as a whole.
	applied := func(tip string) bool {
		n, err := r.Run(ctx, "rev-list", "--count", "--cherry-pick", "--right-only", target+"..."+tip, "--")
		return err == nil && n == "0"
	}
	if applied(commit) {
		return true
	}
	squashed, err := r.Commit(ctx, git.Commit{Tree: commit + "^{tree}", Parents: []string{base}, Message: "Squash"})
	return err == nil && applied(squashed)
}

// targets returns where the work of the worktree with that name counts as merged.
func (p *Project) targets(ctx context.Context, name string, more ...string) (refs []string) {
	current, _ := p.Git.Branch(ctx)
	if current == "" || current == branchPrefix+name {
		// This is how one looks at a branch, and it keeps nothing.
		refs = []string{"--exclude=" + branchPrefix + "*", "--branches", "--tags"}
	}
	args := []string{"for-each-ref", "--format=%(refname)%00%(upstream)%00"}
	for _, branch := range append(more, current, branchPrefix+queueName) {
		if branch != "" && branch != branchPrefix+name {
			args = append(args, git.Heads+branch)
		}
	}
	out, _ := p.Git.Run(ctx, args...) // with no target, nothing is merged
	return append(refs, git.Fields(strings.ReplaceAll(out, "\n", ""))...)
}

// dropSpentBranch deletes the branch of a worktree that is gone, if its work is merged or was discarded. Else it returns its tip.
func (p *Project) dropSpentBranch(ctx context.Context, name string) (tip string, err error) {
	if tip, err = p.Git.Resolve(ctx, git.Heads+branchPrefix+name); tip == "" {
		return "", err
	}
	if !p.Merged(ctx, tip, append(p.targets(ctx, name), "--glob="+discardedRefs+name+"/*")...) {
		return tip, nil
	}
	if err := p.keepIfLoose(ctx, name, tip); err != nil {
		return "", err
	}
	return "", p.dropBranch(ctx, name)
}

// dropBranch refuses a branch that is checked out.
func (p *Project) dropBranch(ctx context.Context, name string) error {
	_, err := p.Git.Run(ctx, "branch", "--quiet", "--delete", "--force", branchPrefix+name)
	return err
}

// keepIfLoose keeps, as a discard does, a commit that is about to be on no ref. That its work was squashed is only a judgement.
func (p *Project) keepIfLoose(ctx context.Context, name, commit string) error {
	others := []string{"--exclude=" + git.Heads + branchPrefix + name, "--glob=refs/*"}
	if n, err := p.count(ctx, []string{commit}, others); err != nil || n == "0" {
		return err
	}
	_, err := p.keep(ctx, name, commit)
	return err
}
