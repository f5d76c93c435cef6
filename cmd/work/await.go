package work

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/term/watch"
)

// mountPatience bounds the wait of an operation on the mount, since the kernel holds up every other rename behind it.
const mountPatience = 2 * time.Second

// Follow calls settled with a task as it is now, and after each change, until that returns true or the task is deleted.
func (s *Service) Follow(ctx context.Context, id string, settled func(task.Task) bool) (task.Task, error) {
	changed := watch.NewSignal()
	defer s.Score.Watch(func(n score.Changes) {
		if slices.ContainsFunc(n.Entries, func(e score.Entry) bool { return e.Key.Table == task.Table && e.Key.ID == id }) {
			changed.Raise()
		}
	})()
	for {
		t, exists, err := task.Get(s.Score, id)
		if !exists || settled(t) {
			return t, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return t, ctx.Err()
		}
	}
}

// awaitFileOperation keeps a session that has claimed or let go of a task from going on while git is at work in its worktree.
func (s *Service) awaitFileOperation(e *score.Event) error {
	if e.Key.Table != task.Table || e.Actor.Name == score.Human {
		return nil
	}
	t, _, err := task.Get(s.Score, e.Key.ID)
	was := task.Of(e.Before.Body())
	held := was.State == task.Active && was.OwnerID == e.Actor.ShellID
	claimed := !held && e.Path == "tasks/active/"+e.Key.ID+".json"
	if err != nil || !claimed && !t.Busy() {
		return nil
	}
	patience := mountPatience
	if e.Actor.Process == 0 { // a command, which holds up nobody
		patience = time.Minute
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if claimed && (t.Busy() || t.Delay != "" || t.OwnerID != "" && t.OwnerID != e.Actor.ShellID) {
		return s.AwaitClaim(ctx, e.Actor, e.Key.ID)
	}
	if was.OwnerID == e.Actor.ShellID {
		_, _ = s.Follow(ctx, e.Key.ID, func(t task.Task) bool { return !t.Busy() || t.Landing.Step == "starting" }) // the save goes on by itself
	}
	return nil
}

// AwaitClaim waits until a task that the actor has claimed is checked out. If ctx ends first, it undoes the claim.
func (s *Service) AwaitClaim(ctx context.Context, by score.Actor, id string) error {
	holds := func(t task.Task) bool { return t.State == task.Active && t.OwnerID == ownerID(by) }
	t, err := s.Follow(ctx, id, func(t task.Task) bool { return !t.Busy() || !holds(t) })
	switch {
	case err != nil:
		return cmp.Or[error](s.Unclaim(by, t), score.Errorf(score.Busy, "git is still getting the worktree ready for task %s, so the claim is undone: try again", id))
	case !holds(t):
		return score.Errorf(score.Busy, "the claim of task %s is undone: %s", id, cmp.Or(t.Delay, "it was taken away"))
	}
	return nil
}

// Unclaim puts back, at no cost, a task that the actor has claimed but cannot be told of.
func (s *Service) Unclaim(by score.Actor, t task.Task) error {
	_, err := s.Score.Fire(task.Command(task.Ragtime, t.Project, "task-unclaim", score.Object{"id": t.ID, "owner_id": ownerID(by)}))
	return err
}

func ownerID(a score.Actor) string {
	if a.Name == score.Human {
		return ""
	}
	return a.ShellID
}
