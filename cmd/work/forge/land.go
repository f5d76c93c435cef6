package forge

import (
	"cmp"
	"context"
	"errors"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
)

// BeforeLanding is the forge's part in the human's `rt land`. For work with a pull request it asks at once how that
// stands. It returns the task's id if nothing is left to hand in, and else keeps w up to date.
func (s *Service) BeforeLanding(ctx context.Context, by work.Caller, w *work.Work, req work.LandRequest) (id string, err error) {
	was, err := s.proposedFrom(w)
	if err != nil {
		return "", err
	}
	var found outcome
	if was.ID != "" {
		found, err = s.project(w.Project).look(ctx, was.ID)
	}
	if !was.PR.IsOpen() && found.read == nil { // it has none, or that is still closed for all that can be told
		if req.PR && w.Repo != nil {
			return "", s.project(w.Project).canPropose(ctx, w)
		}
		return "", nil
	}
	p := s.project(w.Project)
	if err == nil && found.unsure { // the first question has set the forge working on it
		_, err = p.look(ctx, was.ID)
	}
	if err != nil {
		return "", err
	}
	now, err := s.work.Follow(ctx, was.ID, func(t task.Task) bool { return !t.IsSettling() || t.Delay != "" })
	if err != nil || now.State != was.State && (now.State != task.Done || w.Task != nil) {
		return was.ID, err // the news comes first
	}
	fresh, err := s.work.Resolve(ctx, by, req.Name)
	if err != nil {
		return "", err
	}
	*w = *fresh
	if w.Task != nil && now.State == task.Proposed {
		tip, err := w.Repo.Git.Resolve(ctx, git.Heads+work.BranchOf(now.ID))
		if tip != "" && tip != now.Commit {
			err = tell(p.Project, "pr-resend", map[string]string{"id": now.ID}, nil)
		}
		return "", err
	}
	if isNew, err := hasNewWork(ctx, w, now, was.landing.Proposal.Head); isNew || err != nil {
		return "", err
	}
	return now.ID, nil
}

// proposedFrom returns the task that has an open pull request for some work, or else a closed one. It may be zero.
func (s *Service) proposedFrom(w *work.Work) (found subject, err error) {
	all, err := subjectsWhere(s.work.Score, nil)
	for _, one := range all {
		if one.PR.IsUnmerged() && !found.PR.IsOpen() && (w.Task != nil && w.Task.ID == one.ID || w.Task == nil && w.Worktree != nil && w.Worktree.Top == one.Landing.Outside) {
			found, err = one, nil
		}
	}
	return found, err
}

// hasNewWork is false where handing the work in would only take a round from its author before they have begun it.
func hasNewWork(ctx context.Context, w *work.Work, t task.Task, head string) (bool, error) {
	if t.IsLanding() || t.State == task.Failed || t.State == task.Blocked {
		return true, nil
	}
	r, err := w.Revision(ctx)
	switch {
	case err != nil || r.Empty && w.Task == nil:
		return false, err
	case t.State == task.Done:
		return true, nil
	case w.Task == nil:
		return r.Tree != t.Landing.OutsideTree, nil
	}
	sent, err := onto(ctx, w.Repo.Git, head, r.Base)
	return sent.Tree != r.Tree && (sent.Conflicts == nil || t.State == task.Active), err
}

// canPropose says at once what would keep work waiting for good, so that it can still land in another way.
func (p *project) canPropose(ctx context.Context, w *work.Work) error {
	var from string
	if w.Task != nil {
		from = work.RouteOf(*w.Task).From
	} else if w.Worktree != nil {
		from = w.Worktree.From
	}
	target, err := p.Target(ctx, w.Repo, work.Route{From: from, Via: work.ViaPR}, true)
	if err != nil {
		return err
	}
	if w.Task != nil {
		if err := p.checkNeeds(ctx, w.Repo, *w.Task, git.RemoteBranch{Remote: target.Remote, Branch: target.Branch}); err != nil {
			return err
		}
	}
	f, err := p.forge(ctx, w.Repo.Git, target.Remote)
	if err != nil {
		return err
	}
	settings, _ := p.Settings() // Land has reported a problem in them
	remote, err := w.Repo.Git.PushRemote(ctx, cmp.Or(settings.Branch, from, target.Branch))
	if err != nil {
		return err
	}
	source := Source{Branch: target.Branch, Base: target.Branch}
	if _, source.URL, err = w.Repo.Git.HostedURLs(ctx, remote); err != nil {
		return err
	}
	if _, err := f.Find(ctx, source, ""); errors.Is(err, ErrLasting) {
		return err
	}
	return nil // anything else is tried again, and told if it stays
}
