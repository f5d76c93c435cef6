package rules

import (
	"errors"
	"slices"
	"time"

	"ragtime/score"
)

// failureShown is how long a script's failure stays on show, however well the script runs meanwhile.
const failureShown = time.Minute

// A failure is how a file's script last went wrong.
type failure struct {
	text string
	at   time.Time
}

// noteRun records how a script went, and reports whether that changes what is shown.
func (f *file) noteRun(err error, now func() time.Time) (changed bool) {
	if err != nil {
		old := f.failure.Swap(&failure{err.Error(), now()})
		return old == nil || old.text != err.Error()
	}
	old := f.failure.Load()
	return old != nil && now().Sub(old.at) > failureShown && f.failure.CompareAndSwap(old, nil)
}

// Fire runs the rules for events that are no file operation, having loaded those of their project.
func (e *Engine) Fire(events ...score.Event) (score.Response, error) {
	for i := range events {
		e.Use(events[i].Project)
	}
	return e.score.Fire(events...)
}

// Announce fires events that report what has already happened, such as an agent's exit. If a rule
// refuses or fails, they are fired again for the rules with built-in names alone, so that a slip in
// another rule cannot leave a task with a dead owner, or a message without its receipt.
func (e *Engine) Announce(events ...score.Event) error {
	_, err := e.Tell(events...)
	return err
}

// Tell is Announce, with the rules' response.
func (e *Engine) Tell(events ...score.Event) (score.Response, error) {
	response, err := e.Fire(events...)
	if refusal, ok := errors.AsType[*score.Error](err); !ok || refusal.Rule == "" || refusal.Code == score.NoSpace {
		return response, err
	}
	events = slices.Clone(events)
	for i := range events {
		events[i].Rule = builtInPrefix
	}
	return e.score.Fire(events...)
}
