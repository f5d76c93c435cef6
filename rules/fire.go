package rules

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"ragtime/rules/jobs"
	"ragtime/score"
)

// Fire runs the rules for events that are no file operation, having loaded those of their project.
func (e *Engine) Fire(events ...score.Event) (score.Response, error) {
	for i := range events {
		e.Use(events[i].Project)
	}
	return e.score.Fire(events...)
}

// These are in the Extra of an event that Announce fires again: the rule that undid the first run, and why.
const (
	failedRule = "failed_rule"
	failedWith = "failed_with"
)

// Announce fires events that report what has already happened, such as an agent's exit. If a rule
// refuses or fails, they are fired again for the other rules with built-in names alone, so that a slip in
// a user's rule cannot leave a task with a dead owner, or a message without its receipt. If those
// fail too, the effects that the events settle still end, or they would be carried out twice. Only a job
// stays, for the next server to report again: none runs twice, and what waits for one can then go on.
func (e *Engine) Announce(events ...score.Event) (score.Response, error) {
	response, err := e.Fire(events...)
	if refusal := asRefusal(err); refusal != nil && refusal.Rule != "" && !e.hasLostItsJob(refusal.Rule, events[0]) {
		events = slices.Clone(events)
		for i := range events {
			extra := score.Object{failedRule: refusal.Rule, failedWith: refusal.Reason}
			maps.Copy(extra, events[i].Extra)
			events[i].Rule, events[i].Extra = builtInPrefix, extra
		}
		response, err = e.score.Fire(events...)
	}
	if asRefusal(err) != nil {
		var settles []int64
		for i := range events {
			if events[i].Type != jobs.EventExit {
				settles = append(settles, events[i].Settles...)
			}
		}
		err = cmp.Or(e.score.Settle(settles...), err)
	}
	return response, err
}

// hasLostItsJob reports whether the rule that failed is a user's copy of a built-in one, and the event is the end of
// a job that it began. No other rule would go on from there.
func (e *Engine) hasLostItsJob(rule string, event score.Event) bool {
	job, _ := event.Extra["job"].(map[string]any)
	return job["rule"] == rule && strings.HasPrefix(rule, builtInPrefix) &&
		slices.ContainsFunc(e.loaded.Load().set.entries, func(r *entry) bool { return r.origin != BuiltIn && r.name() == rule })
}

// asRefusal is nil for a failure of the disk, which a later try may get past.
func asRefusal(err error) *score.Error {
	if refusal, ok := errors.AsType[*score.Error](err); ok && refusal.Code != score.NoSpace {
		return refusal
	}
	return nil
}
