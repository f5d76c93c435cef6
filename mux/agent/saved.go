package agent

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"ragtime/mux/attention"
	"ragtime/term/proc"
)

// savedState is what outlives a server. Panes are the mux's to restore.
type savedState struct {
	Sessions []savedSession   `json:"sessions"`
	Notices  []attention.Item `json:"notices,omitempty"`
}

type savedSession struct {
	Session
	Born         uint64  `json:"born,omitempty"`
	ReportedCost float64 `json:"reported_cost,omitempty"`
}

func (r *Registry) saved() savedState {
	list := make([]savedSession, len(r.sessions))
	for i, s := range r.sessions {
		list[i] = savedSession{s.Session, s.born, s.reportedCost}
		list[i].Command, list[i].Task, list[i].Unread, list[i].Held = nil, "", 0, ""
	}
	return savedState{list, r.options.Attention.Notices()}
}

func (r *Registry) save(state savedState) {
	data, err := json.Marshal(state)
	if err == nil {
		err = r.host.Save(data)
	}
	if err != nil {
		r.options.Log.Error("the sessions were not stored", "error", err)
	}
}

// Load brings back what Host.Save was last given. Call it before any pane
// starts. Outside agents that still run go on; the rest have exited.
func (r *Registry) Load(data []byte) error {
	var state savedState
	if err := json.Unmarshal(data, &state); err != nil {
		return fmt.Errorf("the stored sessions are damaged: %w", err)
	}
	r.update(func() {
		for _, notice := range state.Notices {
			r.options.Attention.Add(notice)
		}
		for _, saved := range state.Sessions {
			s := &session{
				Session: saved.Session, born: saved.Born,
				reportedCost: saved.ReportedCost, trace: r.traceOf(saved.Session),
			}
			r.sessions = append(r.sessions, s)
			if s.Live() && !r.rejoin(s) {
				r.stopped(s)
			}
		}
		r.prune()
	})
	return nil
}

// rejoin takes up an outside agent again. What it did meanwhile is not known.
func (r *Registry) rejoin(s *session) bool {
	kind, err := r.Harnesses().ByName(s.Agent)
	if p, gone := proc.Find(s.PID); !s.Outside || err != nil || gone != nil || p.Born != s.born {
		return false
	}
	s.run = newRun(kind, nil, s.PID)
	r.enter(s, Starting, "not heard from since the server started")
	go r.supervise(s, s.run)
	return true
}

// stopped ends a session that went with the last server.
func (r *Registry) stopped(s *session) {
	s.PID = 0
	r.enter(s, Exited, "the server stopped")
	r.announce(Announcement{Event: EventExit, Session: s.Session, Reason: s.Detail, Restart: true})
	r.herald.saveSoon()
}

// prune forgets the exited outside agents that retention no longer covers.
func (r *Registry) prune() {
	settings := r.host.Settings()
	exited := slices.DeleteFunc(slices.Clone(r.sessions), func(s *session) bool { return !s.Outside || s.Live() })
	slices.SortFunc(exited, func(a, b *session) int { return b.Since.Compare(a.Since) })
	for i, s := range exited {
		if i >= settings.KeepExited || time.Since(s.Since) > settings.KeepFor {
			r.forget(s)
		}
	}
}
