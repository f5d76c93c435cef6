// Package relay puts what happens in sessions to the rules, and brings back their answers to hooks.
package relay

import (
	"errors"

	"ragtime/cmd/app"
	"ragtime/mux/agent"
	"ragtime/score"
)

// Relay needs the App's rules only once it is called.
type Relay struct{ *app.App }

// Announce tells the rules of an event, now or when the disk has room. Its mail ends in the same transaction.
func (r Relay) Announce(e agent.Event) {
	err := r.Score.Persist("", func() error {
		events, nudges := r.eventsOf(e)
		if len(events) == 0 {
			return nil
		}
		err := r.Rules.Announce(events...)
		if err != nil && score.CodeOf(err) != score.NoSpace && len(nudges) > 0 {
			return errors.Join(err, r.Score.Settle(nudges...)) // better no receipt than a second copy
		}
		return err
	})
	if err != nil {
		r.Log.Warn("the rules failed", "event", e.Type, "session", e.Session.Name, "error", err)
	}
}

func (r Relay) eventsOf(e agent.Event) (events []score.Event, nudges []int64) {
	event := sessionEvent(e.Type, e.Session)
	for _, mail := range e.Mail {
		nudges = append(nudges, mail.ID)
	}
	switch e.Type {
	case agent.EventDelivered:
		for _, id := range nudges {
			if nudge, waits := r.Score.Effect(id); waits {
				event.Key, event.Settles, event.Extra = nudge.Cause, []int64{id}, score.Object{"via": string(e.Via), "text": nudge.Text}
				events = append(events, event)
			}
		}
		return events, nudges
	case agent.EventExit:
		event.Extra = score.Object{"reason": e.Reason, "restart": e.Restart}
	case agent.EventReused:
		event.Extra = score.Object{"next_project": e.NextProject}
	}
	event.Settles = nudges
	return []score.Event{event}, nudges
}

func sessionEvent(kind string, s agent.Session) score.Event {
	return score.Event{
		Type: kind, Actor: score.Actor{Name: s.Label(), ShellID: s.ShellID},
		SessionID: s.Label(), ShellID: s.ShellID, Agent: s.Agent, Project: s.Project, Cwd: s.Cwd,
	}
}
