package rules

import (
	"cmp"
	"errors"
	"slices"

	"ragtime/score"
)

// Fire runs the rules for events that are no file operation, having loaded those of their project.
func (e *Engine) Fire(events ...score.Event) (score.Response, error) {
	for i := range events {
		e.Use(events[i].Project)
	}
	return e.score.Fire(events...)
}

// Announce fires events that report what has already happened, such as an agent's exit. If a rule
// refuses or fails, they are fired again for the rules with built-in names alone, so that a slip in
// another rule cannot leave a task with a dead owner, or a message without its receipt. If those
// fail too, the effects that the events settle still end, or they would be carried out twice.
func (e *Engine) Announce(events ...score.Event) (score.Response, error) {
	response, err := e.Fire(events...)
	if refusal := asRefusal(err); refusal != nil && refusal.Rule != "" {
		events = slices.Clone(events)
		for i := range events {
			events[i].Rule = builtInPrefix
		}
		response, err = e.score.Fire(events...)
	}
	if asRefusal(err) != nil {
		var settles []int64
		for i := range events {
			settles = append(settles, events[i].Settles...)
		}
		err = cmp.Or(e.score.Settle(settles...), err)
	}
	return response, err
}

// asRefusal is nil for a failure of the disk, which a later try may get past.
func asRefusal(err error) *score.Error {
	if refusal, ok := errors.AsType[*score.Error](err); ok && refusal.Code != score.NoSpace {
		return refusal
	}
	return nil
}
