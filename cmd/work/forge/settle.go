package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
)

// merged is how a pull request was merged.
type merged struct {
	Commit string `json:"commit"` // on the target
	Head   string `json:"head"`   // of its branch at that time
}

// settled is the rule's command pr-settled.
type settled struct {
	ID     string `json:"id"`
	Target string `json:"target"`
	KeptOn string `json:"kept_on,omitempty"` // the branch with work that the merge lacks
}

// settle fetches a merge, so that the tasks that need it start from there, and clears the branches away. It can be taken again.
func (p *project) settle(ctx context.Context, repo *worktree.Project, s subject) error {
	proposal, merge := s.landing.Proposal, s.landing.Merged
	tip, err := repo.Git.Fetch(ctx, proposal.Target)
	if err != nil {
		return err
	}
	if has, err := contains(ctx, repo.Git, tip, merge.Commit); !has {
		return cmp.Or(err, fmt.Errorf("#%d was merged as %.12s, which %s does not have. If it went to another branch, delete the task", s.PR.Number, merge.Commit, proposal.Target))
	}
	result, spent := settled{ID: s.ID, Target: proposal.Target.String()}, s.Task
	whole, err := isMergedWhole(ctx, repo.Git, s)
	if err != nil {
		return err
	} else if !whole {
		result.KeptOn, spent.Commit, spent.Landing.OutsideCommit = work.BranchOf(s.ID), "", ""
	}

	// What is left undone here does no harm, and must not keep the task from being done.
	err = repo.Git.Push(ctx, proposal.RemoteBranch, merge.Head, "")
	if errors.Is(err, git.ErrMoved) { // the forge has deleted it, or someone has pushed more
		err = nil
	}
	moved, failed := work.Landed(ctx, repo, spent)
	if moved != nil {
		result.KeptOn = work.BranchOf(s.ID)
	}
	err = errors.Join(err, repo.Git.UpdateRefs(ctx, "ragtime: merged", git.RefUpdate{Ref: proposal.Tracking()}), failed)
	if err != nil {
		p.service.work.Log.Warn("clearing up after a pull request", "task", s.ID, "error", err)
	}
	settings, _ := p.Settings() // with a problem in them, the branch is taken to have the remote's name
	if err := repo.Git.FastForward(ctx, cmp.Or(settings.Branch, s.Landing.From, proposal.Target.Branch), tip); err != nil {
		p.service.work.Log.Info("the local branch does not follow a merged pull request", "task", s.ID, "why", err)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return tell(p.Project, "pr-settled", result, nil)
}

// contains is false too for a commit that has never been fetched.
func contains(ctx context.Context, repo git.Repo, tip, commit string) (bool, error) {
	if known, err := repo.Resolve(ctx, commit); known == "" || tip == "" {
		return false, err
	}
	return repo.IsAncestor(ctx, commit, tip)
}

// holds reports whether a commit has all the changes of one that was pushed, if only as a copy.
func holds(ctx context.Context, repo git.Repo, commit, pushed string) (bool, error) {
	if known, err := repo.Resolve(ctx, pushed); known == "" { // git has pruned it, so there is nothing to keep
		return true, err
	}
	base, err := repo.MergeBase(ctx, pushed, commit)
	if err != nil {
		return false, err
	}
	return repo.HasChanges(ctx, commit, base, pushed)
}

// isMergedWhole is false if the pull request was merged while a round was under way, or after a force push took work
// off it. The task's branch then has that work.
func isMergedWhole(ctx context.Context, repo git.Repo, s subject) (whole bool, err error) {
	proposal, merge := s.landing.Proposal, s.landing.Merged
	// The forge may have deleted the branch. Without its last commit, the changes alone decide.
	if s.Commit == proposal.Sent && repo.FetchCommit(ctx, proposal.Target.Remote, merge.Head) == nil {
		whole, err = contains(ctx, repo, merge.Head, proposal.Head)
	}
	if !whole && err == nil {
		whole, err = repo.HasChanges(ctx, merge.Commit, s.Landing.Base, s.Commit)
	}
	if !whole || err != nil || proposal.Dropped == "" {
		return whole, err
	}
	if whole, err = holds(ctx, repo, merge.Commit, proposal.Dropped); whole || err != nil {
		return whole, err
	}
	ref, err := repo.Ref(ctx, work.BranchOf(s.ID))
	if err != nil || ref.Checkout != "" || ref.Commit != "" && ref.Commit != s.Commit {
		return false, err
	}
	return false, repo.UpdateRefs(ctx, "ragtime: not merged", git.RefUpdate{Ref: git.Heads + work.BranchOf(s.ID), From: ref.Commit, To: proposal.Dropped})
}
