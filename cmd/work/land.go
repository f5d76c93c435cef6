package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

// LandRequest asks for some work to land.
type LandRequest struct {
	Name   string
	Title  string // the subject, if not the usual one
	Anyway bool   // even if it is held
	PR     bool   // by a pull request, whatever the settings say
	// Shown, if set, is what the human has reviewed. Nothing else lands, and the reasons to hold it that it has are approved.
	Shown *Revision
}

// ErrChanged means that the work is no longer what its reviewer was shown.
var ErrChanged = errors.New("the work has changed since it was shown, so nothing has landed")

// HeldError says that a task waits in review until the human has heard why.
type HeldError struct {
	ID      string
	Reasons []string
}

func (e *HeldError) Error() string {
	return fmt.Sprintf("%s is held: %s", e.ID, strings.Join(e.Reasons, "; "))
}

// Is has a review show the work again, with the reasons.
func (*HeldError) Is(target error) bool { return target == ErrChanged }

// Land finishes or approves a task, or makes one of the work that an agent has done outside any. It returns the
// task's id when it has gone as far as the caller can take it: Follow tells what becomes of it.
func (s *Service) Land(ctx context.Context, by Caller, req LandRequest) (id string, err error) {
	if !by.IsHuman() && (req.Anyway || req.PR) { // a push would run outside the agent's sandbox
		return "", fmt.Errorf("only the human lands held work or has Ragtime push, and this is the session %s", by.Actor.Name)
	}
	req.Title = strings.TrimSpace(req.Title) // a blank one would leave the commit without a subject
	w, err := s.Resolve(ctx, by, req.Name)
	if err != nil {
		return "", err
	}
	if err := w.checkLandable(); err != nil {
		return "", err
	}
	if w.Project != nil {
		settings, err := w.Project.Attend(by)
		if err != nil {
			return "", err
		}
		if named := w.Project.Named(); named != "" {
			by.tell("the settings are those of " + named + ", which `rt up` was last given")
		} else if w.Project.Stale() {
			by.tell(TeamFile + " has changed since it was trusted, so the settings that it had then count: see `rt trust`")
		}
		if s.AskForge != nil && by.IsHuman() {
			if id, err := s.AskForge(ctx, by, w, req); id != "" || err != nil {
				return id, err
			}
		}
		if !settings.Upstream() && !req.PR {
			target := settings.TargetBranch(w.route(ctx).From)
			if err := w.Project.CheckTarget(ctx, w.Repo.Git, target, git.Heads+target); err != nil { // the queue would only wait
				return "", err
			} else if behind := Behind(ctx, w.Repo.Git, target); behind != "" {
				by.tell(behind)
			}
		}
	}
	if w.Task == nil {
		id, err = s.submitOutside(ctx, by, w, req)
	} else {
		id, err = w.Task.ID, s.submitTask(ctx, by, w, req)
	}
	if err != nil || !by.IsHuman() {
		return id, err
	}
	return id, s.approve(ctx, by, id, req)
}

func (w *Work) checkLandable() error {
	switch t := w.Task; {
	case w.ShellID != "":
		return fmt.Errorf("%s has no worktree: its changes are in %s itself", w.Name, w.Repo.Folder())
	case w.Branch != "":
		return fmt.Errorf("of the worktree %s, only the branch is left: bring its work in with `git merge %s`", w.Name, w.Branch)
	case t == nil || t.Landing != nil || t.State == task.Review: // with no work, a rule of the user's sent it there
		return nil
	case t.Landed != "":
		return fmt.Errorf("task %s has landed already, as %.7s on %s", t.ID, t.Landed, t.LandedOn)
	default:
		return fmt.Errorf("task %s has no work to land", t.ID)
	}
}

// choices are what the request adds to a task's `landing`.
func (req LandRequest) choices() score.Object {
	fields := score.Object{}
	if req.Title != "" {
		fields["title"] = req.Title
	}
	if req.PR {
		fields["via"], fields["pre_push"] = string(ViaPR), true
	}
	return fields
}

// submitTask has a task saved, on its way to the queue. What was shown goes by way of review, where it stands still.
func (s *Service) submitTask(ctx context.Context, by Caller, w *Work, req LandRequest) error {
	t, choices := *w.Task, req.choices()
	again := len(t.Held) > 0
	if t.Landing != nil && t.State == task.Review && !again {
		moved, err := requestOf(t).movedOn(ctx, w.Repo.Git)
		if again = moved != nil; err != nil {
			return err
		}
	}
	if t.Landing != nil && (by.IsHuman() || t.State == task.Active && t.OwnerID == by.Actor.ShellID) && (len(choices) > 0 || again) {
		if _, err := w.Project.Ask("land-task", score.Object{"id": t.ID, "landing": map[string]any(choices), "again": again}); err != nil {
			return err
		}
	}
	switch {
	case t.State == task.Review && !by.IsHuman():
		return s.MoveTask(by.Actor, t.ID, "tasks/done") // the rules say why not
	case t.IsLanding() || t.State == task.Proposed:
		return nil
	case req.Shown != nil:
		return s.MoveTask(by.Actor, t.ID, "landing/review")
	}
	return s.MoveTask(by.Actor, t.ID, "tasks/done")
}

// approve takes a task on from review, if it is there once it is saved.
func (s *Service) approve(ctx context.Context, by Caller, id string, req LandRequest) error {
	t, err := s.Follow(ctx, id, func(t task.Task) bool { return !t.Busy() })
	if err != nil || t.State != task.Review {
		return err
	}
	approved := t.Held
	if req.Shown != nil {
		w, err := s.ofTask(ctx, by, id, t)
		if err != nil {
			return err
		}
		now, err := w.Revision(ctx)
		if err == nil {
			err = req.Shown.Compare(ctx, now)
		}
		if err != nil {
			return err
		}
		approved = req.Shown.Held
	} else if !req.Anyway {
		approved = nil
	}
	if slices.ContainsFunc(t.Held, func(why string) bool { return !slices.Contains(approved, why) }) {
		return &HeldError{id, t.Held}
	}
	return s.MoveTask(by.Actor, id, "tasks/done")
}

// Compare returns nil if a later revision is the same changes, and else ErrChanged or another cause.
func (r Revision) Compare(ctx context.Context, later Revision) error {
	if later.Tree != r.Tree {
		return ErrChanged
	} else if later.Base == r.Base {
		return nil
	}
	differing, err := r.Repo.ChangedPaths(ctx, r.Base, later.Base)
	if len(differing) > 0 {
		return ErrChanged
	}
	return err
}

// MoveTask moves a task, from wherever it is, into a directory.
func (s *Service) MoveTask(by score.Actor, id, dir string) error {
	r, err := s.Score.Get(score.Key{Table: task.Table, ID: id})
	if r == nil {
		return cmp.Or(err, fmt.Errorf("no task has the id %s", id))
	}
	return s.Score.Rename(by, s.Score.PathOf(r), dir+"/"+id+".json", false)
}

// Return sends a finished task back to its author, with notes.
func (s *Service) Return(by score.Actor, id, text string) error {
	response, err := s.Rules.Fire(task.Command(by, "", "task-return", score.Object{"id": id, "text": text}))
	if response.Value == nil && err == nil {
		return errors.New("no rule answers the command task-return: see builtin:landing-commands in `rt rules list`")
	}
	return err
}
