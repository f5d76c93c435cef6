// Package relay joins the sessions to the rules: it passes on their events and hooks, and lets the rules see, start and end them.
package relay

import (
	"ragtime/cmd/app"
	"ragtime/mux/agent"
	"ragtime/score"
)

// Relay needs the App's rules only once it is called.
type Relay struct{ *app.App }

// Announce tells the rules of an event, now or when the disk has room. Its mail ends in the same transaction.
func (r Relay) Announce(e agent.Event) {
	err := r.Score.Persist("", func() error {
		_, err := r.Rules.Announce(r.eventsOf(e)...)
		return err
	})
	if err != nil {
		r.Log.Warn("the rules failed", "event", e.Type, "session", e.Session.Name, "error", err)
	}
}

func (r Relay) eventsOf(e agent.Event) (events []score.Event) {
	var nudges []int64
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
		return events
	case agent.EventExit:
		event.Extra = score.Object{"reason": e.Reason, "restart": e.Restart}
	case agent.EventReused:
		event.Extra = score.Object{"next_project": e.NextProject}
	}
	event.Settles = nudges
	return []score.Event{event}
}

func sessionEvent(kind string, s agent.Session) score.Event {
	return score.Event{
		Type: kind, Actor: score.Actor{Name: s.Label(), ShellID: s.ShellID},
		SessionID: s.Label(), ShellID: s.ShellID, Agent: s.Agent, Project: s.Project, Cwd: s.Cwd,
	}
}
