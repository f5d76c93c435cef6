package team

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"ragtime/cmd/command"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/term/watch"
)

// Next asks the rules to claim the best ready task for the caller. It returns nil if there is none.
func Next(call *command.Call) (score.Object, error) { return claim(call, nextEvent(call)) }

// Started waits until a task that the caller has claimed is checked out in its worktree, and returns it as it is then.
func Started(call *command.Call, claimed score.Object) (score.Object, error) {
	t := task.Of(claimed)
	if !t.Busy() {
		return claimed, nil
	}
	if err := call.App.Work.AwaitClaim(call.Context, call.Actor, t.ID); err != nil {
		return nil, err
	}
	r, err := call.App.Score.Get(score.Key{Table: task.Table, ID: t.ID})
	return r.Body(), err
}

func claim(call *command.Call, e score.Event) (score.Object, error) {
	answer, err := fire(call, e)
	claimed, _ := answer.(map[string]any)
	return claimed, err
}

func nextEvent(call *command.Call) score.Event {
	return task.Command(call.Actor, projectOf(call), "task-next", nil)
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
func (l *Line) Wait(ctx context.Context, call *command.Call) (score.Object, error) {
	changed := watch.NewSignal()
	wake := func() {
		l.changes.Add(1)
		changed.Raise()
	}
	defer call.App.Score.Watch(func(n score.Changes) {
		if n.Tree || slices.ContainsFunc(n.Entries, mayFreeTask) {
			wake()
		}
	})()
	defer call.App.Agents.Watch(wake)() // when another team ends, tasks with no project are anyone's
	e := nextEvent(call)
	for wake(); ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-changed:
		}
		if claimed, err := l.try(ctx, call, e); claimed != nil || err != nil {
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

func (l *Line) try(ctx context.Context, call *command.Call, e score.Event) (score.Object, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := l.changes.Load()
	if changes == l.emptyAt || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	claimed, err := claim(call, e)
	if claimed == nil && err == nil {
		if ready, err := call.App.Score.List("ready", score.Query{Limit: 1}); err == nil && len(ready) == 0 {
			l.emptyAt = changes
		}
	}
	return claimed, err
}
