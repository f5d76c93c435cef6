package team

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work"
	"ragtime/cmd/work/check"
	"ragtime/cmd/work/task"
)

// CheckTarget says why work could not land on a branch.
func (t *team) CheckTarget(branch string) error {
	c, err := t.checkout()
	if err != nil || branch == "" || branch == work.DefaultTarget {
		return err
	}
	if err := c.Repo.Git.CheckBranch(t.ctx, branch); err != nil {
		return err
	}
	if tip, err := c.Repo.Git.Resolve(t.ctx, git.Heads+branch); tip != "" || err != nil {
		return err
	}
	if current, _ := c.Repo.Git.Branch(t.ctx); current != "" {
		return fmt.Errorf("there is no branch %s to land on: make it, or name one such as %s", branch, current)
	}
	return fmt.Errorf("there is no branch %s to land on: make it first", branch)
}

// prepareLanding comes before a team starts.
func (t *team) prepareLanding(file File) error {
	inWorktrees := slices.ContainsFunc(file.Members, func(m Member) bool { return m.Worktree })
	if !file.hasLand && !inWorktrees {
		return nil
	}
	var err error
	switch human := t.by.IsHuman(); {
	case file.named != "" && file.hasLand && !human:
		return errors.New("`land:` counts only in the trusted team file, or in one that the human runs")
	case file.named != "" && file.hasLand:
		err = t.project.UseFile(file.named, file.Land)
	case human: // only they go back on the file that they named
		err = t.project.UseFile("", work.Settings{})
	}
	if err != nil {
		return err
	}
	land, err := t.project.Attend(t.by)
	if err != nil {
		return err
	}
	c, err := t.checkout()
	if err != nil {
		return err
	}
	apart, err := t.project.RenewDefaultTarget(t.ctx, c.Repo)
	if err != nil {
		return err
	}
	if !land.Upstream() && land.Branch != "" {
		apart = cmp.Or(apart, work.Behind(t.ctx, c.Repo.Git, land.Branch))
	}
	if apart != "" {
		t.note("%s", apart)
	}
	target, err := t.project.Target(t.ctx, c.Repo, work.Route{}, true)
	if err != nil {
		t.note("%v", err) // no network is no reason not to start
	} else if land.Via == work.ViaPR { // now, before the user walks away
		if _, err := t.Work.AskForge(t.ctx, t.by, &work.Work{Project: t.project, Repo: c.Repo}, work.LandRequest{PR: true}); err != nil {
			t.note("no pull request can be opened yet, so finished work will wait: %v", err)
		}
	}
	t.note("%s", describe(land, cmp.Or(target.Name(), land.TargetBranch(""))))
	if len(file.Members) > 0 && !inWorktrees {
		t.note("but no agent here has `worktree: true`, so their tasks are done when they say so")
	}
	return nil
}

func describe(l work.Settings, target string) string {
	where := "work lands on " + target
	if l.Via == work.ViaPR {
		where += " by pull request"
	}
	if l.Review {
		where += " once you approve it"
	}
	first, _, more := strings.Cut(strings.TrimSpace(l.Check), "\n")
	switch {
	case first == "":
		return where + ", with no check"
	case more:
		first += " …"
	}
	return where + ", if this passes: " + first
}

// settleLanding waits until the work of a team that has stopped is saved. Then it says what is still on its way.
func (t *team) settleLanding(c *work.Checkout) error {
	tasks, err := t.project.Unlanded(task.Pending, task.Failed, task.Review, task.Queued, task.Checking, task.Proposed)
	if err != nil {
		return err
	}
	var queued, toReview, proposed []string
	for _, each := range tasks {
		if each, err = t.Work.Follow(t.ctx, each.ID, func(now task.Task) bool { return !now.Busy() }); err != nil {
			return err
		}
		switch {
		case each.State == task.Review:
			toReview = append(toReview, each.ID)
		case each.State == task.Proposed:
			proposed = append(proposed, each.ID)
		case each.IsLanding():
			queued = append(queued, each.ID)
		case each.Landing != nil && each.Diffstat != nil && each.Diffstat.Files > 0:
			t.note("the work on task %s is saved on %s", each.ID, each.Branch)
		}
	}
	if proposed != nil {
		t.note("Ragtime goes on following the pull requests of these tasks: %s", strings.Join(proposed, ", "))
	}
	if toReview != nil {
		t.note("waiting for your review: %s", strings.Join(toReview, ", "))
	}
	if queued != nil {
		t.note("these tasks are in the queue, which goes on without the team: %s", strings.Join(queued, ", "))
		return nil
	}
	return check.Remove(t.ctx, c.Repo)
}
