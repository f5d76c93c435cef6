// Package needsyou tells the rules of each new thing that needs the human.
package needsyou

import (
	"cmp"
	"context"
	"sync"
	"time"

	"ragtime/cmd/app"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/score"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

const (
	// grace is how long an item must last. One that the user meets on the spot calls nobody.
	grace = 2 * time.Second
	// After a burst, events come one to an interval, so that a rule whose answer itself needs the human cannot spin.
	burst    = 20
	interval = 10 * time.Second
)

type announcer struct {
	announce func(attention.Item)
	// started is when the server did. What is older was announced by the last one.
	started time.Time
	told    map[string]time.Time // the Since of each item in the queue that the rules have heard of
	// paidUntil runs ahead of the clock by an interval for each event.
	paidUntil time.Time
}

// Start raises needs-you until it is stopped.
func Start(a *app.App) (stop func(), err error) {
	ctx, cancel := context.WithCancel(context.Background())
	wake := watch.NewSignal()
	unwatch := a.Attention.Watch(func(attention.Kind) { wake.Raise() })
	n := &announcer{started: a.Started, announce: func(item attention.Item) {
		announce := func() error {
			_, err := a.Rules.Announce(eventOf(a, item))
			return err
		}
		if err := rescue.Call("a needs-you event", announce); err != nil {
			a.Log.Warn("the rules failed", "event", "needs-you", "error", err)
		}
	}}
	var running sync.WaitGroup
	running.Go(rescue.Func("needs-you events", func() {
		for ctx.Err() == nil {
			// A step reads the whole queue, so none is taken for each change: what is new is not due before the wait is over.
			wait := n.step(a.Attention.Items(), time.Now())
			if wait == 0 {
				select {
				case <-ctx.Done():
				case <-wake:
				}
			}
			select {
			case <-ctx.Done():
			case <-time.After(cmp.Or(wait, grace)):
			}
		}
	}))
	return func() {
		unwatch()
		cancel()
		running.Wait()
	}, nil
}

// step announces the items that are due, and returns how long it is until the next is, or 0.
func (n *announcer) step(items []attention.Item, now time.Time) (next time.Duration) {
	told := map[string]time.Time{}
	for _, item := range items {
		if !item.Since.Before(n.started) && !n.told[item.ID].Equal(item.Since) {
			if n.paidUntil.Before(now) {
				n.paidUntil = now
			}
			if wait := max(item.Since.Add(grace).Sub(now), n.paidUntil.Sub(now)-(burst-1)*interval); wait > 0 {
				if next == 0 || wait < next {
					next = wait
				}
				continue
			}
			n.paidUntil = n.paidUntil.Add(interval)
			n.announce(item)
		}
		told[item.ID] = item.Since
	}
	n.told = told
	return next
}

func eventOf(a *app.App, item attention.Item) score.Event {
	e := score.Event{
		Type: "needs-you", Actor: score.Actor{Name: "ragtime"},
		Extra: score.Object{"text": item.Describe(), "reason": string(item.Kind), "path": item.Path},
	}
	if item.Kind == attention.Finished && agent.IsQuestion(item.Text) { // a rule that passes over finished turns must not miss this
		e.Extra["reason"] = "question"
	}
	if s, ok := a.Agents.Get(item.ShellID); ok {
		e.SessionID, e.ShellID, e.Agent, e.Project, e.Cwd = s.Label(), s.ShellID, s.Agent, s.Project, s.Cwd
	} else if info, err := a.Score.Stat(item.Path); err == nil && info.Record != nil {
		e.Project = info.Record.Data.Text("project")
	}
	return e
}
