package agent

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
)

// ErrUnknown is wrapped by the error for a name that no session has.
var ErrUnknown = errors.New("no such session")

// Registry holds every session. Its methods are safe for concurrent use, and
// those that only read may be called from inside a rule.
type Registry struct {
	log *slog.Logger

	mu       sync.Mutex
	sessions []*session // oldest first
	teams    map[string]Team
	needs    []Need // oldest first
	watchers map[*func()]struct{}
}

type session struct {
	Session
	trace []TraceEntry
}

// New returns an empty registry.
func New(log *slog.Logger) *Registry {
	return &Registry{log: log, teams: map[string]Team{}, watchers: map[*func()]struct{}{}}
}

// List returns all sessions, exited ones too, oldest first.
func (r *Registry) List() []Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := make([]Session, len(r.sessions))
	for i, s := range r.sessions {
		list[i] = s.Session
	}
	return list
}

// Get returns the session with this name or shell id.
func (r *Registry) Get(nameOrID string) (Session, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.lookup(nameOrID); s != nil {
		return s.Session, true
	}
	return Session{}, false
}

// Find is Get with an error for the user, which lists the names that exist.
func (r *Registry) Find(nameOrID string) (Session, error) {
	if s, ok := r.Get(nameOrID); ok {
		return s, nil
	}
	var names []string
	for _, s := range r.List() {
		names = append(names, s.Name)
	}
	if len(names) == 0 {
		return Session{}, fmt.Errorf("%w: %q; start one with `rt sh new`", ErrUnknown, nameOrID)
	}
	return Session{}, fmt.Errorf("%w: %q; the sessions are %s", ErrUnknown, nameOrID, strings.Join(names, ", "))
}

func (r *Registry) lookup(nameOrID string) *session {
	for _, s := range r.sessions {
		if s.Name == nameOrID || s.ShellID == nameOrID {
			return s
		}
	}
	return nil
}

// SetTeam gives the session with this name its team settings. Call it before
// the pane is made, so that the session's first event already has them.
func (r *Registry) SetTeam(name string, team Team) {
	r.mu.Lock()
	if s := r.lookup(name); s != nil && s.Live() {
		s.Team = team
	} else {
		r.teams[name] = team
	}
	r.mu.Unlock()
	r.changed()
}

// Dismiss forgets an exited session.
func (r *Registry) Dismiss(nameOrID string) error {
	found, err := r.Find(nameOrID)
	if err != nil {
		return err
	}
	if found.Live() {
		return fmt.Errorf("%s is still running; end it with `rt sh kill %[1]s`", found.Name)
	}
	r.mu.Lock()
	r.sessions = slices.DeleteFunc(r.sessions, func(s *session) bool { return s.ShellID == found.ShellID })
	r.mu.Unlock()
	r.changed()
	return nil
}

// Watch calls f after each change to a session, a trace or the needs-you
// queue. It runs outside the registry's lock and must not block.
func (r *Registry) Watch(f func()) (cancel func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watchers[&f] = struct{}{}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.watchers, &f)
	}
}

func (r *Registry) changed() {
	r.mu.Lock()
	watchers := make([]func(), 0, len(r.watchers))
	for f := range r.watchers {
		watchers = append(watchers, *f)
	}
	r.mu.Unlock()
	for _, f := range watchers {
		f()
	}
}
