package team

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/term/watch"
)

// Next asks the rules to claim the best ready task for the caller. It returns nil if there is none.
func Next(a *app.App, by work.Caller) (score.Object, error) { return claim(a, nextEvent(a, by)) }

// Give asks the rules to hand a task to a session, and returns the task, or nil if no rule answers.
func Give(a *app.App, by score.Actor, id, session string) (score.Object, error) {
	return claim(a, task.Command(by, "", "task-give", score.Object{"id": id, "session": session}))
}

// Started waits until a task that the caller has claimed is checked out in its worktree, and returns it as it is then.
func Started(ctx context.Context, a *app.App, by score.Actor, claimed score.Object) (score.Object, error) {
	t := task.Of(claimed)
	if !t.Busy() {
		return claimed, nil
	}
	if err := a.Work.AwaitClaim(ctx, by, t.ID); err != nil {
		return nil, err
	}
	r, err := a.Score.Get(score.Key{Table: task.Table, ID: t.ID})
	return r.Body(), err
}

func claim(a *app.App, e score.Event) (score.Object, error) {
	response, err := a.Rules.Fire(e)
	claimed, _ := response.Value.(map[string]any)
	return claimed, err
}

// nextEvent is for the project of the caller's session, wherever its command runs, or else that of the caller's directory.
func nextEvent(a *app.App, by work.Caller) score.Event {
	if session, ok := a.Agents.Get(by.Actor.ShellID); ok && !by.IsHuman() {
		return task.Command(by.Actor, session.Project, "task-next", nil)
	}
	return task.Command(by.Actor, project.Of(a.Home, by.Cwd), "task-next", nil)
}

// Line is the callers who wait for a task. Each change wakes them all, so they
// take turns, and once one has found ready/ empty the rest do not ask the rules.
// The zero value is an empty line.
type Line struct {
	changes atomic.Uint64

	mu      sync.Mutex
	emptyAt uint64 // the count of changes at which ready/ was last seen empty
}

// Wait is Next that waits until there is a task, or ctx ends.
func (l *Line) Wait(ctx context.Context, a *app.App, by work.Caller) (score.Object, error) {
	changed := watch.NewSignal()
	wake := func() {
		l.changes.Add(1)
		changed.Raise()
	}
	defer a.Score.Watch(func(n score.Changes) {
		if n.Tree || slices.ContainsFunc(n.Entries, mayFreeTask) {
			wake()
		}
	})()
	defer a.Agents.Watch(wake)() // when another team ends, tasks with no project are anyone's
	e := nextEvent(a, by)
	for wake(); ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-changed:
		}
		if claimed, err := l.try(ctx, a, e); claimed != nil || err != nil {
			return claimed, err
		}
	}
}

func mayFreeTask(e score.Entry) bool {
	if e.Key.Table != task.Table {
		return e.Key.Table == "starting"
	}
	// A new delay is only another waiter that was refused.
	passedOver := e.After.Text("delay") != "" && e.After.Text("delay") != e.Before.Text("delay") && e.Before.Text("state") == task.Pending
	return e.After.Text("state") != task.Active && !passedOver
}

func (l *Line) try(ctx context.Context, a *app.App, e score.Event) (score.Object, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := l.changes.Load()
	if changes == l.emptyAt || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	claimed, err := claim(a, e)
	if claimed == nil && err == nil {
		if ready, err := a.Score.List("ready", score.Query{Limit: 1}); err == nil && len(ready) == 0 {
			l.emptyAt = changes
		}
	}
	return claimed, err
}
