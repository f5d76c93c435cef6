package team

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	landing "ragtime/cmd/work"
	"ragtime/cmd/work/task"
)

// This file tells the rules where and how a project's work lands.

// CheckTarget says why work could not land on a branch.
func (s *site) CheckTarget(branch string) error {
	repo, err := s.worktrees()
	if err != nil || branch == "" || branch == landing.DefaultTarget {
		return err
	}
	if err := repo.Git.CheckBranch(s.Context, branch); err != nil {
		return err
	}
	if tip, err := repo.Git.Resolve(s.Context, git.Heads+branch); tip != "" || err != nil {
		return err
	}
	if current, _ := repo.Git.Branch(s.Context); current != "" {
		return fmt.Errorf("there is no branch %s to land on: make it, or name one such as %s", branch, current)
	}
	return fmt.Errorf("there is no branch %s to land on: make it first", branch)
}

// prepareSolo comes before an agent outside any team starts in a worktree, where it may take tasks.
func (s *site) prepareSolo() {
	land, _ := s.readLanding() // `rt land` names a mistake
	if target, _ := s.repo.Git.Resolve(s.Context, git.Heads+landing.DefaultTarget); target != "" {
		_, _ = s.renewTarget(land)
	}
}

// prepareLanding comes before a team starts.
func (s *site) prepareLanding(file File) error {
	inWorktrees := slices.ContainsFunc(file.Members, func(m Member) bool { return m.Worktree })
	if !file.hasLand && !inWorktrees {
		return nil
	}
	var err error
	switch human := s.By().IsHuman(); {
	case file.named != "" && file.hasLand && !human:
		return errors.New("`land:` counts only in the trusted team file, or in one that the human runs")
	case file.named != "" && file.hasLand:
		err = s.project().UseFile(file.named, file.Land)
	case human: // only they go back on the file that they named
		err = s.project().UseFile("", landing.Settings{})
	}
	if err != nil {
		return err
	}
	land, err := s.readLanding()
	if err != nil {
		return err
	}
	if apart, err := s.renewTarget(land); err != nil {
		return err
	} else if apart != "" {
		s.say("%s", apart)
	}
	s.say("%s", describe(land))
	if len(file.Members) > 0 && !inWorktrees {
		s.say("but no agent here has `worktree: true`, so their tasks are done when they say so")
	}
	return nil
}

func describe(l landing.Settings) string {
	where := "work lands on " + cmp.Or(l.Branch, landing.DefaultTarget)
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

// renewTarget starts the default target afresh from the user's HEAD, if nothing is lost by that.
// Otherwise it says how far apart the two are.
func (s *site) renewTarget(land landing.Settings) (apart string, err error) {
	if cmp.Or(land.Branch, landing.DefaultTarget) != landing.DefaultTarget {
		return "", nil
	}
	r := s.repo.Git
	head, err := s.repo.Head(s.Context)
	if err != nil {
		return "", err
	}
	target, err := r.Ref(s.Context, landing.DefaultTarget)
	if err != nil || target.Commit == head {
		return "", err
	}
	underWay, err := s.tasksIn(task.Active, task.Review, task.Queued, task.Checking)
	if err != nil {
		return "", err
	}
	if target.Commit == "" || len(underWay) == 0 && target.Checkout == "" && s.repo.Merged(s.Context, target.Commit, head) {
		_, err = r.Run(s.Context, "update-ref", "-m", "ragtime: start afresh", git.Heads+target.Branch, head, target.Commit)
		return "", err
	}
	counts, err := r.Run(s.Context, "rev-list", "--left-right", "--count", target.Commit+"..."+head, "--")
	ahead, behind, _ := strings.Cut(counts, "\t")
	return fmt.Sprintf("%s is %s ahead of your HEAD and %s behind, and tasks start from it", target.Branch, commits(ahead), behind), err
}

func commits(count string) string {
	if count == "1" {
		return "1 commit"
	}
	return count + " commits"
}

// settleLanding waits until the work of a team that has stopped is saved. Then it says what is still on its way.
func (s *site) settleLanding() error {
	tasks, err := s.tasksIn(task.Pending, task.Failed, task.Review, task.Queued, task.Checking)
	if err != nil {
		return err
	}
	var queued, toReview []string
	for _, t := range tasks {
		if t, err = s.App.Work.Follow(s.Context, t.ID, func(t task.Task) bool { return !t.Busy() }); err != nil {
			return err
		}
		switch {
		case t.State == task.Review:
			toReview = append(toReview, t.ID)
		case t.IsLanding():
			queued = append(queued, t.ID)
		case t.Landing != nil && t.Diffstat != nil && t.Diffstat.Files > 0:
			s.say("the work on task %s is saved on %s", t.ID, t.Branch)
		}
	}
	if toReview != nil {
		s.say("waiting for your review: %s", strings.Join(toReview, ", "))
	}
	if queued != nil {
		s.say("the queue goes on with %s", strings.Join(queued, ", "))
		return nil
	}
	left, err := s.App.Work.ClearQueue(s.Context, s.repo)
	s.sayLeft(left)
	return err
}

func (s *site) project() *landing.Project { return s.App.Work.Project(s.root) }

func (s *site) readLanding() (landing.Settings, error) { return s.project().Attend(s.By()) }
