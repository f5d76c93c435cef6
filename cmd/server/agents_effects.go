package server

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"ragtime/cmd/app"
	"ragtime/mux"
	"ragtime/score"
	"ragtime/term/watch"
)

// startEffects carries out what rules ask for; nudges are the post office's. It
// comes after the restore, since a spawn may be waiting from the last server.
func startEffects(a *app.App) (stop func(), err error) {
	wake, quit := watch.NewSignal(), make(chan struct{})
	cancel := a.Score.Watch(func(notice score.Notice) {
		if notice.Effects {
			wake.Raise()
		}
	})
	var worker sync.WaitGroup
	worker.Go(func() {
		var last int64
		for {
			last = carryOutEffects(a, last)
			select {
			case <-wake:
			case <-quit:
				return
			}
		}
	})
	return func() {
		cancel()
		close(quit)
		worker.Wait()
	}, nil
}

// carryOutEffects does those after the last, so that one that cannot be settled is not done again.
func carryOutEffects(a *app.App, last int64) int64 {
	var done []int64
	for _, effect := range a.Score.Effects() {
		if effect.Kind == score.Nudge || effect.ID <= last {
			continue
		}
		if err := carryOut(a, effect); err != nil {
			a.Log.Warn("an effect failed", "kind", effect.Kind, "rule", effect.Rule, "error", err)
			a.Notify("", "", fmt.Sprintf("%s could not %s: %v", effect.Rule, effect.Kind, err))
		}
		done, last = append(done, effect.ID), effect.ID
	}
	if len(done) > 0 {
		if err := a.Score.Settle(done...); err != nil {
			a.Log.Error("effects were carried out, but not settled", "error", err)
		}
	}
	return last
}

func carryOut(a *app.App, effect score.Effect) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			a.Log.Error("panic in an effect", "cause", cause)
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	switch effect.Kind {
	case score.Notify:
		path := ""
		if record, _ := a.Score.Get(effect.Cause); record != nil {
			path = a.Score.PathOf(record)
		}
		a.Notify(effect.Target, path, effect.Text)
	case score.Kill:
		pane, err := a.Pane(effect.Target)
		if err != nil {
			return err
		}
		return a.Mux.Kill(pane)
	case score.Spawn:
		return spawnEffect(a, effect)
	default:
	}
	return nil
}

func spawnEffect(a *app.App, effect score.Effect) error {
	spec := mux.Spec{Name: effect.Target, Dir: effect.Args.Text("cwd")}
	words, _ := effect.Args["command"].([]any)
	for _, word := range words {
		spec.Argv = append(spec.Argv, fmt.Sprint(word))
	}
	if len(spec.Argv) == 0 {
		return errors.New("there is no command")
	}
	if spec.Dir == "" {
		spec.Dir, _ = os.UserHomeDir() // Spawn refuses a missing one
	}
	pane, err := a.Mux.Spawn(spec)
	if err != nil || effect.Text == "" {
		return err
	}
	_, err = a.Send(score.Actor{Name: effect.Actor}, pane.Name(), effect.Text, false)
	return err
}
