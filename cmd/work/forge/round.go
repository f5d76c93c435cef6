package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
)

// namesTried bounds the search for a branch's name that nobody else has pushed.
const namesTried = 20

// A round is git's part in sending work once.
//
// The task's own history is never pushed: it may hold the user's unpushed commits, or what setup made. The first round
// pushes the queue's commit. A later one adds commits to the branch that bring it to the tree that was checked.
type round struct {
	git.Repo
	subject
	checked  checked
	proposal proposal
}

// findBranch returns the commit that the pull request's branch is at, or "" if it is yet to be pushed.
// The first time it chooses the branch. from is the local one whose push remote counts.
func (r *round) findBranch(ctx context.Context, from string) (head string, err error) {
	if r.PR.IsOpen() && r.proposal.Target != r.checked.RemoteBranch {
		return "", fmt.Errorf("its pull request goes to %s, but its target is now %s: close the pull request, or change the target back", r.proposal.Target, r.checked.RemoteBranch)
	}
	if base := r.record.Memory.Elsewhere; base != "" {
		return "", fmt.Errorf("its pull request now goes to %s, so nothing is pushed: change its base back to %s, or close it", base, r.proposal.Target.Branch)
	}
	if r.proposal.Head != "" && r.proposal.Target == r.checked.RemoteBranch {
		return r.FetchPushed(ctx, r.proposal.RemoteBranch)
	}
	r.proposal = proposal{Target: r.checked.RemoteBranch}
	if r.proposal.Remote, err = r.PushRemote(ctx, from); err != nil {
		return "", err
	}
	name := work.BranchOf(r.ID)
	if r.Landing.Outside != "" {
		name = "rt/" + git.Escape(filepath.Base(r.Landing.Outside))
	}
	r.proposal.Branch = name
	for n := 2; n <= namesTried; n++ {
		if head, err = r.FetchPushed(ctx, r.proposal.RemoteBranch); head == "" || err != nil {
			return "", err
		}
		if r.proposal.Head, err = r.ownPart(ctx, head); r.proposal.Head != "" || err != nil {
			return head, err
		}
		r.proposal.Branch = fmt.Sprint(name, "-", n)
	}
	return "", fmt.Errorf("others have pushed %s to %s, and so on up to -%d", name, r.proposal.Remote, namesTried)
}

// ownPart returns how much of a branch on the remote is this work's, or "" if it is someone else's. It is this work's
// if a try that was cut off has pushed it, or if it is the author's own commits, pushed by hand.
func (r *round) ownPart(ctx context.Context, head string) (string, error) {
	if pushed, err := r.IsAncestor(ctx, r.checked.Commit, head); pushed || err != nil {
		return r.checked.Commit, err
	}
	own, err := r.Log(ctx, git.Range{Tips: []string{r.subject.Commit}, Not: append([]string{r.Landing.Base, r.checked.Tip}, r.Landing.Others...)})
	if slices.ContainsFunc(own, func(c git.Logged) bool { return c.ID == head }) {
		return head, err
	}
	return "", err
}

// revision is a task's work once it has taken in what is on its pull request.
type revision struct {
	Commit    string       `json:"commit"`
	Base      string       `json:"base"`
	Diffstat  git.Diffstat `json:"diffstat"`
	Conflicts []string     `json:"conflicts,omitempty"` // files that are marked in it
	Proposal  proposal     `json:"proposal"`
}

// takeIn returns nil if the checked work has all that is on the branch. Else it merges the two, to be checked again.
func (r *round) takeIn(ctx context.Context, head string) (*revision, error) {
	known := r.proposal.Head
	if head == "" || head == known {
		return nil, nil
	}
	tree, err := r.TreeOf(ctx, r.checked.Commit)
	if err != nil {
		return nil, err
	}
	if there, err := r.TreeOf(ctx, head); there == tree || err != nil {
		return nil, err
	}
	before, err := r.rebased(ctx, known, head)
	if err != nil {
		return nil, err
	}
	change, err := r.Commit(ctx, git.Commit{Tree: tree, Parents: []string{before}, Message: "Stand in for the work"})
	if err != nil {
		return nil, err
	}
	both, err := r.Merge(ctx, before, change, head)
	if err != nil || both.Tree == tree {
		return nil, err
	}
	if both, err = r.MarkAll(ctx, both); err != nil {
		return nil, err
	}
	commit, err := r.Commit(ctx, git.Commit{Tree: both.Tree, Parents: []string{r.subject.Commit, head, r.checked.Tip}, Message: r.proposal.mergeSubject()})
	if err != nil {
		return nil, err
	}
	r.landing.Proposal = r.proposal
	revised, err := goOnFrom(ctx, r.Repo, r.subject, commit, head)
	if err == nil {
		revised.Conflicts = both.Conflicts
	}
	return revised, err
}

// rebased returns the changes of known on the commit of the target that head builds on. So what head has only from a
// merge of the target, or from a rebase, does not count as a change to the pull request.
func (r *round) rebased(ctx context.Context, known, head string) (string, error) {
	from, err := r.MergeBase(ctx, known, r.checked.Tip)
	if err != nil {
		return "", err
	}
	to, err := r.MergeBase(ctx, head, r.checked.Tip)
	if err != nil || from == to {
		return known, err
	}
	moved, err := r.Merge(ctx, from, known, to) // markers make a conflict of whatever the two sides have settled differently
	if err != nil {
		return "", err
	}
	return r.Commit(ctx, git.Commit{Tree: moved.Tree, Parents: []string{to}, Message: "Stand in for the pull request"})
}

func (p proposal) mergeSubject() string { return "Merge " + p.String() }

var errBranchInUse = errors.New("is checked out, or has commits that the task has not taken")

// goOnFrom makes a commit the task's work. It has all that is on the pull request's branch up to head.
func goOnFrom(ctx context.Context, repo git.Repo, s subject, commit, head string) (*revision, error) {
	r := revision{Commit: commit, Proposal: s.landing.Proposal}
	if r.Proposal.Head = head; commit == head {
		r.Proposal.Sent = commit
	}
	tip, err := repo.Fetch(ctx, r.Proposal.Target)
	if tip == "" {
		return nil, cmp.Or(err, fmt.Errorf("%s is gone", r.Proposal.Target))
	}
	if r.Base, err = repo.MergeBase(ctx, commit, tip); err != nil {
		return nil, err
	}
	if r.Diffstat, err = repo.Diffstat(ctx, r.Base, commit); err != nil {
		return nil, err
	}
	ref, err := repo.Ref(ctx, work.BranchOf(s.ID))
	if err != nil {
		return nil, err
	}
	// A try that was cut off may have moved it already, to a commit that only its time tells from this one.
	beyond, err := repo.Log(ctx, git.Range{Tips: []string{ref.Commit}, Not: []string{s.Commit, commit}})
	if err != nil {
		return nil, err
	}
	if ref.Checkout != "" || slices.ContainsFunc(beyond, func(c git.Logged) bool { return c.Subject != r.Proposal.mergeSubject() }) {
		return nil, fmt.Errorf("%s %w", ref.Branch, errBranchInUse)
	}
	return &r, repo.UpdateRefs(ctx, "ragtime: pull request", git.RefUpdate{Ref: git.Heads + ref.Branch, From: ref.Commit, To: commit})
}

// commitOn returns the commit to push, which is head itself if the round has changed nothing.
func (r *round) commitOn(ctx context.Context, head string) (string, error) {
	if head == "" {
		return r.checked.Commit, nil
	}
	tree, err := r.TreeOf(ctx, r.checked.Commit)
	if err != nil {
		return "", err
	}
	base, err := r.MergeBase(ctx, head, r.checked.Tip)
	if err != nil {
		return "", err
	}
	caughtUp, err := r.Merge(ctx, base, head, r.checked.Tip)
	if err != nil {
		return "", err
	}
	if caughtUp.Conflicts == nil && caughtUp.Tree == tree && (base == r.checked.Tip || r.PR == nil || !r.PR.Conflicts) {
		return head, nil
	}
	message, err := r.message(ctx, head)
	if err != nil {
		return "", err
	}
	last := git.Commit{Tree: tree, Parents: []string{head}, Message: message, Sign: true}
	merge := git.Commit{Tree: caughtUp.Tree, Parents: []string{head, r.checked.Tip}, Message: "Merge " + r.checked.Branch, Sign: true}
	switch {
	case base == r.checked.Tip:
	case caughtUp.Conflicts != nil || caughtUp.Tree == tree:
		last.Parents, last.Message = merge.Parents, merge.Message+"\n\n"+message
	default: // apart, so that a reviewer sees what is new, and a merge by rebase keeps it
		if last.Parents[0], err = r.Commit(ctx, merge); err != nil {
			return "", err
		}
	}
	return r.Commit(ctx, last)
}

// message has what the author's commits of this round say.
func (r *round) message(ctx context.Context, head string) (string, error) {
	commits, err := r.Log(ctx, git.Range{Tips: []string{r.subject.Commit}, Not: []string{r.proposal.Sent, head, r.Landing.Base, r.checked.Tip}, NoMerges: true})
	return work.FollowUp(r.Task, r.landing.Round.Subject, commits), err
}

// conflictsOf names the files in which a commit conflicts with a remote's branch.
func conflictsOf(ctx context.Context, repo git.Repo, head string, target git.RemoteBranch) ([]string, error) {
	tip, err := repo.Fetch(ctx, target)
	if tip == "" {
		return nil, err
	}
	m, err := onto(ctx, repo, head, tip)
	return m.Conflicts[:min(len(m.Conflicts), 200)], err
}

// onto merges a pull request's head with a commit of its base, as the forge would.
func onto(ctx context.Context, repo git.Repo, head, tip string) (git.Merged, error) {
	base, err := repo.MergeBase(ctx, head, tip)
	if err != nil {
		return git.Merged{}, err
	}
	return repo.Merge(ctx, base, head, tip)
}
