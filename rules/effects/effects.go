// Package effects carries out what rules ask for once it is committed: notices, spawns, kills and
// jobs. Nudges are delivered elsewhere.
//
// No effect waits behind another, except that those for one session's name keep their order. An
// effect stays a row until it is done, so what a crash or a full disk interrupts is taken up again,
// but no program is started twice: its row is marked first.
package effects

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"ragtime/rules/jobs"
	"ragtime/score"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// Options are what effects act on.
type Options struct {
	Score *score.Score
	Jobs  *jobs.Runner
	Log   *slog.Logger

	Announce func(...score.Event) (score.Response, error)
	Notify   func(session, path, text string)
	Spawn    func(name string, spec jobs.Spec, prompt string, by score.Actor) error
	Kill     func(session string) error
}

type runner struct {
	Options
	ctx   context.Context
	panes jobs.Queues
	last  int64
}

// Start carries out the effects that wait, and those that come, until stop. That closes Jobs too.
func Start(o Options) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	r, wake := &runner{Options: o, ctx: ctx}, watch.NewSignal()
	unwatch := o.Score.Watch(func(n score.Changes) {
		if len(n.Added) > 0 {
			wake.Raise()
		}
	})
	var loop sync.WaitGroup
	loop.Go(rescue.Func("effects", func() {
		for ctx.Err() == nil {
			rescue.Do("effects", r.begin)
			select {
			case <-wake:
			case <-ctx.Done():
			}
		}
	}))
	return func() {
		unwatch()
		cancel()
		loop.Wait()
		o.Jobs.Close()
		r.panes.Wait()
	}
}

// begin sets each new effect going.
func (r *runner) begin() {
	effects := r.Score.EffectsAfter(r.last)
	cancelled := map[string]bool{}
	for _, e := range effects {
		if e.Kind == score.Cancel {
			cancelled[e.Target] = true
		}
	}
	var done []int64
	for _, e := range effects {
		switch r.last = e.ID; e.Kind {
		case score.Notify:
			if e.IsLastingNotice() {
				continue // it waits, as a nudge does
			}
			record, _ := r.Score.Get(e.Cause) // without it the notice leads nowhere, but still shows
			r.Notify(cmp.Or(e.Owner, e.Target), r.Score.PathOf(record), e.Text)
			done = append(done, e.ID)
		case score.Cancel:
			r.Jobs.Cancel(e.Target)
			done = append(done, e.ID)
		case score.Job:
			r.Jobs.Submit(jobs.Order{
				ID: e.Target, Spec: jobs.SpecOf(e), Begun: e.Started, Cancelled: cancelled[e.Target],
				Starting: func() error { return r.Score.Start(e.ID) },
				Done:     func(result jobs.Result) { r.report(e, result) },
			})
		case score.Spawn, score.Kill:
			r.panes.Go(context.Background(), e.Target, func() { r.changePanes(e) })
		default:
		}
	}
	if len(done) > 0 {
		r.panes.Go(r.ctx, "", func() { r.settle(done...) })
	}
}

func (r *runner) changePanes(e score.Effect) {
	err := rescue.Call("an effect", func() error {
		if e.Kind == score.Kill {
			return r.Kill(cmp.Or(e.Owner, e.Target))
		}
		return r.spawn(e)
	})
	if err != nil {
		r.Log.Warn("an effect failed", "kind", e.Kind, "rule", e.Rule, "error", err)
		r.Notify("", "", fmt.Sprintf("%s could not %s: %v", e.Rule, e.Kind, err))
	}
	r.settle(e.ID)
}

func (r *runner) spawn(e score.Effect) error {
	spec := jobs.SpecOf(e)
	if e.Started {
		return fmt.Errorf("the server ended as %q was starting, so it is not started again", strings.Join(spec.Command, " "))
	}
	if err := r.Score.Start(e.ID); err != nil {
		return err
	}
	return r.Spawn(e.Target, spec, e.Text, score.Actor{Name: e.Actor})
}

// report fires a job's one exit. While the server stops, that is left to the next, as it is if the built-in rules fail on it.
func (r *runner) report(e score.Effect, result jobs.Result) {
	if r.ctx.Err() != nil {
		return
	}
	r.persist(func() error {
		_, err := r.Announce(jobs.ExitEvent(e, result))
		if err != nil && score.CodeOf(err) != score.NoSpace {
			_ = r.Score.Start(e.ID) // one that was cancelled while it waited must not run then
			r.Notify("", "", fmt.Sprintf("A rule failed at the end of the job %q, so what waits for that cannot go on: %v. To try again, run `rt restart`",
				strings.Join(jobs.SpecOf(e).Command, " "), err))
		}
		return err
	})
}

func (r *runner) settle(ids ...int64) {
	r.persist(func() error { return r.Score.Settle(ids...) })
}

// persist returns when a write has found room on the disk, or the server stops.
func (r *runner) persist(write func() error) {
	done := make(chan struct{})
	err := r.Score.Persist("", func() error {
		err := write()
		if score.CodeOf(err) != score.NoSpace {
			close(done)
		}
		return err
	})
	if err != nil {
		r.Log.Error("an effect did not end cleanly", "error", err)
	}
	select {
	case <-done:
	case <-r.ctx.Done():
	}
}
