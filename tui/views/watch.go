package views

import (
	"context"
	"sync/atomic"
	"time"

	"ragtime/cmd/app"
	"ragtime/mux/attention"
	"ragtime/score"
	"ragtime/term/watch"
	"ragtime/tui/view"
)

// The pause after a refresh starts short and doubles for as long as changes
// keep coming, so a burst costs a few refreshes a second.
const (
	shortestPause = 4 * time.Millisecond
	longestPause  = 200 * time.Millisecond
)

// Watch calls refresh for changes in the server, until ctx ends. refresh may
// block: a writer only sets a bit.
func Watch(ctx context.Context, a *app.App, refresh func(view.Changed)) {
	f := newFeed()
	defer a.Score.Watch(func(score.Changes) { f.note(view.Records) })()
	defer a.Agents.Watch(func() { f.note(view.Sessions) })()
	defer a.Attention.Watch(func(attention.Kind) { f.note(view.Sessions) })()
	defer a.Config.Watch(func() { f.note(view.Setup) })()
	defer a.Rules.Watch(func() { f.note(view.Setup) })()
	defer a.Mount.Watch(func() { f.note(view.Setup) })()
	defer a.Home.WatchInstalled(func() { f.note(view.Setup) })()
	defer a.Jobs.WatchOutput(func() { f.note(view.JobOutput) })()
	f.note(view.Everything) // whatever happened since the views were made
	f.run(ctx, refresh)
}

// feed merges changes.
type feed struct {
	pending atomic.Uint32
	wake    watch.Signal
}

func newFeed() *feed { return &feed{wake: watch.NewSignal()} }

func (f *feed) note(changed view.Changed) {
	if f.pending.Or(uint32(changed)) == 0 {
		f.wake.Raise()
	}
}

func (f *feed) run(ctx context.Context, refresh func(view.Changed)) {
	for pause := time.Duration(0); ; {
		idleSince := time.Now()
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		}
		if pause = min(2*pause, longestPause); pause == 0 || time.Since(idleSince) > longestPause {
			pause = shortestPause
		}
		refresh(view.Changed(f.pending.Swap(0)))
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}
