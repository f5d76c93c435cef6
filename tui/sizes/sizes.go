// Package sizes knows how much each agent has changed, for the views of one client. It runs git in the background,
// for one agent at a time, and only after that agent has done something, so it costs nothing while they are idle.
package sizes

import (
	"context"
	"maps"
	"slices"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/team/overview"
	"ragtime/mux/agent"
	"ragtime/tui/view"
)

const (
	// In mid-turn an agent rests between two measurements for leastRest, or restFactor times what the last one took.
	leastRest  = 5 * time.Second
	restFactor = 20
)

// Sizes is the latest measurements.
type Sizes struct {
	// Measure runs off the UI's goroutine.
	Measure func(agent.Session) overview.Changes

	host   view.Host
	known  map[string]measured // by shell id
	wanted []agent.Session
	landed int
	busy   bool
}

// moment changes whenever an agent's work may have.
type moment struct {
	since        time.Time
	detail, task string
	landed       int
}

type measured struct {
	overview.Changes
	at         moment
	restsUntil time.Time
}

// New returns sizes that are all unknown.
func New(a *app.App, host view.Host) *Sizes {
	measure := func(s agent.Session) overview.Changes { return overview.Measure(context.Background(), a, s) }
	return &Sizes{Measure: measure, host: host, known: map[string]measured{}}
}

// Of is what was last measured of an agent.
func (z *Sizes) Of(shellID string) overview.Changes { return z.known[shellID].Changes }

// SetLanded takes a number that changes whenever work has landed, which may be any agent's.
func (z *Sizes) SetLanded(landed int) { z.landed = landed }

// Expire has every agent measured again, for what the user may have edited.
func (z *Sizes) Expire() {
	for id, last := range z.known {
		z.known[id] = measured{Changes: last.Changes}
	}
}

// Want brings these agents up to date, in order, in place of those that were wanted before.
func (z *Sizes) Want(sessions []agent.Session) {
	z.wanted = sessions
	if len(z.known) > 2*len(sessions) {
		maps.DeleteFunc(z.known, func(id string, _ measured) bool {
			return !slices.ContainsFunc(sessions, func(s agent.Session) bool { return s.ShellID == id })
		})
	}
	z.next()
}

func (z *Sizes) momentOf(s agent.Session) moment {
	now := moment{since: s.Since, detail: s.Detail, task: s.Task}
	if s.Team.Member == "" {
		now.landed = z.landed
	}
	return now
}

func (z *Sizes) next() {
	if z.busy {
		return
	}
	i := slices.IndexFunc(z.wanted, func(s agent.Session) bool {
		last, known := z.known[s.ShellID]
		resting := s.State == agent.Working && last.at.task == s.Task && time.Now().Before(last.restsUntil)
		return !known || last.at != z.momentOf(s) && !resting
	})
	if i < 0 {
		return
	}
	s, at := z.wanted[i], z.momentOf(z.wanted[i])
	z.busy = true
	z.host.Background(func() func() {
		start := time.Now()
		result := measured{Changes: z.Measure(s), at: at}
		result.restsUntil = time.Now().Add(max(leastRest, restFactor*time.Since(start)))
		return func() {
			z.known[s.ShellID], z.busy = result, false
			z.next()
		}
	})
}
