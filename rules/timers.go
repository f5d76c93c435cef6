package rules

import (
	"context"
	"sync"
	"time"

	"ragtime/rules/rulefile"
	"ragtime/score"
	"ragtime/term/rescue"
)

// timers runs one ticker for each rule that asks for one, and none otherwise.
type timers struct {
	score   *score.Score
	stops   map[timer]context.CancelFunc
	running sync.WaitGroup
}

type timer struct {
	name, project string
	period        time.Duration
}

// keep starts and stops timers. One that is still wanted keeps its rhythm.
func (t *timers) keep(entries []*entry) {
	old := t.stops
	t.stops = map[timer]context.CancelFunc{}
	for _, e := range entries {
		if !e.inForce() || e.untrusted || e.rule.Period() == 0 {
			continue
		}
		wanted := timer{e.id(), e.project, e.rule.Period()}
		if t.stops[wanted] = old[wanted]; t.stops[wanted] == nil {
			t.stops[wanted] = t.start(wanted)
		}
		delete(old, wanted)
	}
	for _, stop := range old {
		stop()
	}
}

func (t *timers) start(wanted timer) context.CancelFunc {
	ctx, stop := context.WithCancel(context.Background())
	t.running.Go(rescue.Func("a timer", func() {
		for {
			// Waiting a whole period after each run leaves the write lock free between slow ones.
			select {
			case <-ctx.Done():
				return
			case <-time.After(wanted.period):
			}
			rescue.Do("a timer", func() { t.fire(wanted) })
		}
	}))
	return stop
}

func (t *timers) fire(due timer) {
	// The Score logs a refusal, and the engine a failure.
	_, _ = t.score.Fire(score.Event{Type: rulefile.EventTimer, Actor: score.Actor{Name: rulefile.TimerActor}, Rule: due.name, Project: due.project})
}

func (t *timers) close() {
	t.keep(nil)
	t.running.Wait()
}
