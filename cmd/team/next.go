package team

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"ragtime/cmd/command"
	"ragtime/score"
	"ragtime/term/watch"
)

// Next asks the rules to claim the best ready task for the caller. It returns nil if there is none.
func Next(call *command.Call) (any, error) { return fire(call, nextEvent(call)) }

func nextEvent(call *command.Call) score.Event {
	actor := call.Actor
	return commandEvent(actor, projectOf(call, actor), "task-next", nil)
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
func (l *Line) Wait(ctx context.Context, call *command.Call) (any, error) {
	changed := watch.NewSignal()
	wake := func() {
		l.changes.Add(1)
		changed.Raise()
	}
	defer call.App.Score.Watch(func(n score.Notice) {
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
		if task, err := l.try(ctx, call, e); task != nil || err != nil {
			return task, err
		}
	}
}

func mayFreeTask(e score.Entry) bool {
	return e.Key.Table == "tasks" && e.After.Text("state") != "active"
}

func (l *Line) try(ctx context.Context, call *command.Call, e score.Event) (any, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	changes := l.changes.Load()
	if changes == l.emptyAt || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	task, err := fire(call, e)
	if task == nil && err == nil {
		if ready, err := call.App.Score.List("ready", score.Query{Limit: 1}); err == nil && len(ready) == 0 {
			l.emptyAt = changes
		}
	}
	return task, err
}
