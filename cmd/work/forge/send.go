package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
)

// sent is the rule's command pr-pushed, pr-opened or pr-revised.
type sent struct {
	ID      string `json:"id"`
	Checked string `json:"checked"` // the commit that this is about

	Proposal  *proposal `json:"proposal,omitempty"`
	Unchanged bool      `json:"unchanged,omitempty"`
	PR        *task.PR  `json:"pr,omitempty"`
	Refused   string    `json:"refused,omitempty"` // why auto-merge is not on
	Revision  *revision `json:"revision,omitempty"`
}

// send pushes checked work, and opens its pull request unless it has one. It can be cut off anywhere, and taken again.
func (p *project) send(ctx context.Context, repo *worktree.Project, s subject) error {
	settings, err := p.Refresh()
	if err != nil {
		return err
	}
	if s.PR.IsUnmerged() { // nothing may be added to one that has ended meanwhile
		if _, err := p.look(ctx, s.ID); err != nil && s.PR.IsOpen() { // a closed one may be gone for good
			return err
		}
		if s, err = subjectByID(p.service.work.Score, s.ID); err != nil || s.record.Step != stepSend {
			return err
		}
	}
	if !s.PR.IsOpen() {
		if err := p.checkNeeds(ctx, repo, s.Task, s.landing.Checked.RemoteBranch); err != nil {
			return err
		}
	}
	r := round{Repo: repo.Git, subject: s, checked: s.landing.Checked, proposal: s.landing.Proposal}
	f, err := p.forge(ctx, repo.Git, r.checked.Remote)
	if err != nil {
		return err
	}
	head, err := r.findBranch(ctx, cmp.Or(settings.Branch, s.Landing.From, r.checked.Branch))
	if err != nil {
		return err
	}
	result := sent{ID: s.ID, Checked: r.checked.Commit}
	if result.Revision, err = r.takeIn(ctx, head); err != nil {
		return err
	} else if result.Revision != nil {
		return tell(p.Project, "pr-revised", result, nil)
	}
	commit, err := r.commitOn(ctx, head)
	if err != nil {
		return err
	}

	// The forge is asked first, so that nothing is pushed for a pull request that cannot be opened.
	source := Source{Branch: r.proposal.Branch, Base: r.checked.Branch}
	var found Found
	if !s.PR.IsOpen() {
		if _, source.URL, err = repo.Git.HostedURLs(ctx, r.proposal.Remote); err != nil {
			return err
		}
		if found, err = f.Find(ctx, source, commit); err != nil {
			return err
		}
	}
	if pusher := repo.Git; commit != head {
		if s.landing.PrePush {
			pusher = pusher.AsUser()
		}
		if err := pusher.Push(ctx, r.proposal.RemoteBranch, head, commit); err != nil {
			return fmt.Errorf("it could not be pushed to %s: %w", r.proposal.RemoteBranch, err)
		}
	}
	result.Unchanged = s.PR.IsOpen() && commit == s.landing.Proposal.Head
	r.proposal.Head, r.proposal.Sent, r.proposal.Dropped = commit, s.Commit, ""
	result.Proposal = &r.proposal
	if err := tell(p.Project, "pr-pushed", result, nil); err != nil || s.PR.IsOpen() {
		return err
	}
	return p.open(ctx, f, s, Proposal{Source: source, Template: found.Template, Draft: settings.Draft}, found.PR, settings.AutoMerge)
}

// open opens the pull request, unless an earlier try did.
func (p *project) open(ctx context.Context, f Forge, s subject, proposal Proposal, pr *Opened, autoMerge bool) error {
	if pr == nil {
		subject, words, _ := strings.Cut(work.Message(s.Task), "\n\n")
		if err := tell(p.Project, "pr-describe", map[string]string{"id": s.ID, "subject": subject, "words": words}, &proposal.Description); err != nil {
			return err
		}
		opened, err := f.Open(ctx, proposal)
		if err != nil {
			return fmt.Errorf("no pull request could be opened for %s: %w", proposal.Branch, err)
		}
		pr = &opened
	}
	result := sent{ID: s.ID, Checked: s.landing.Checked.Commit}
	result.PR = &task.PR{Number: pr.Number, URL: pr.URL, State: task.PROpen, Checks: task.ChecksNone, Review: task.ReviewNone, Draft: proposal.Draft}
	if autoMerge {
		if err := f.AutoMerge(ctx, *pr); errors.Is(err, ErrRefused) {
			result.Refused = err.Error()
		} else if err != nil {
			return err
		}
	}
	return tell(p.Project, "pr-opened", result, nil)
}
