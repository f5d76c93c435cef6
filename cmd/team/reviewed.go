package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

// ErrChanged means that the work is no longer what its reviewer was shown.
var ErrChanged = errors.New("the work has changed since it was shown, so nothing has landed")

// LandAsShown is Land for the work that ChangesOf gave for that name, with a tree for its Tree. Nothing else lands.
func LandAsShown(call *command.Call, name string, shown Work) (id string, err error) {
	if shown.Task != "" {
		return shown.Task, landTaskAsShown(call, shown)
	}
	s, tree, err := worktreeNamed(call, name)
	if err != nil {
		return "", err
	}
	return s.landOutsideWork(tree, "", &shown.Changes)
}

// landTaskAsShown goes by way of review, where the work is saved and stands still.
func landTaskAsShown(call *command.Call, shown Work) error {
	t, _, err := task.Get(call.App.Score, shown.Task)
	if t.Landing == nil {
		return cmp.Or(err, fmt.Errorf("task %s has no work to land", shown.Task))
	}
	if !t.IsLanding() {
		if err := MoveTask(call, t.ID, "landing/review"); err != nil {
			return err
		}
	}
	switch t, err = call.App.Work.Follow(call.Context, t.ID, func(t task.Task) bool { return !t.Busy() }); {
	case err != nil || t.State == task.Done:
		return err
	case t.Landing == nil || !t.IsLanding():
		return fmt.Errorf("task %s cannot land: %s", shown.Task, cmp.Or(t.Why(), "it was taken out of review"))
	}
	if err := checkShown(call.Context, shown.Changes, t.Landing.Base, t.Commit); err != nil {
		return err
	}
	return landTask(call, t)
}

// checkShown returns nil if the changes from base to commit have nothing in them that was not shown.
func checkShown(ctx context.Context, shown worktree.Changes, base, commit string) error {
	if tree, err := shown.Repo.TreeOf(ctx, commit); tree != shown.Tree {
		return cmp.Or(err, ErrChanged)
	}
	if covered, err := shown.Repo.IsAncestor(ctx, shown.Base, base); !covered {
		return cmp.Or(err, fmt.Errorf("this would also land the commits %.7s..%.7s, which are not shown here; rt land takes them too", base, shown.Base))
	}
	return nil
}

// MoveTask moves a task, from wherever it is, into a directory.
func MoveTask(call *command.Call, id, dir string) error {
	r, err := call.App.Score.Get(score.Key{Table: task.Table, ID: id})
	if r == nil {
		return cmp.Or(err, fmt.Errorf("no task has the id %s", id))
	}
	return call.App.Score.Rename(call.Actor, call.App.Score.PathOf(r), dir+"/"+id+".json", false)
}
