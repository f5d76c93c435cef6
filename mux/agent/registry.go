package agent

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"ragtime/mux"
	"ragtime/mux/attention"
	"ragtime/mux/harness"
	"ragtime/term/watch"
)

// ErrUnknown is wrapped by the error for a name that no session has.
var ErrUnknown = errors.New("no such session")

// Host is the rest of the server. Only Pending and Settings are called with
// the registry locked.
type Host interface {
	// Announce tells the rules that an agent started, went idle or exited.
	Announce(Announcement)
	// Decide asks the rules about a hook.
	Decide(Session, harness.Hook) harness.Reply
	// Pending returns the mail that waits for a session, oldest first.
	Pending(name string) []Mail
	// Delivered records that mail is in the agent's context. It is no longer pending on return.
	Delivered(to Session, mail []Mail, via Route)
	// Locate returns the project and the git branch of a directory, and the worktree of Ragtime's that it is in.
	Locate(dir string) (project, branch, worktree string)
	// Save stores what Load needs.
	Save(state []byte) error
	Settings() Settings
}

// Settings are the user's choices.
type Settings struct {
	Harnesses  harness.Set
	TraceLimit int64 // bytes for each session
	// KeepExited and KeepFor bound the exited sessions that have no pane.
	KeepExited int
	KeepFor    time.Duration
}

// Options configure New.
type Options struct {
	Host      Host
	Mux       *mux.Mux
	Log       *slog.Logger
	Attention *attention.Queue
	// PaneDir and OutsideDir hold a directory for each session, named by its shell id.
	PaneDir, OutsideDir string
}

// Registry holds every session. Its methods are safe for concurrent use, and
// those that only read may be called from inside a rule.
type Registry struct {
	options  Options
	host     Host
	herald   herald
	watchers watch.List[func()]

	mu        sync.Mutex
	sessions  []*session // oldest first
	launching map[string]launching
	teams     map[string]Team
	dirty     bool // watchers have not heard of a change
	closed    bool
}

// session is guarded by the registry's lock, but for its trace and typing.
type session struct {
	Session
	pane *mux.Pane // nil for an outside agent
	run  *run      // nil unless an agent runs
	// born tells an outside agent's process from a later one with its id.
	born uint64
	// heldSince is when Held changed, until the human has been told.
	heldSince time.Time
	// reportedCost is the CLI's last figure, which starts again with each process.
	reportedCost float64
	trace        *TraceLog
	typing       sync.Mutex // held while the input file types
}

// New returns an empty registry. It announces nothing until Start.
func New(options Options) *Registry {
	return &Registry{
		options: options, host: options.Host, herald: newHerald(),
		launching: map[string]launching{}, teams: map[string]Team{},
	}
}

// update runs f with the registry locked, and then tells the watchers if f changed something.
func (r *Registry) update(f func()) {
	var changed bool
	func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		f()
		changed, r.dirty = r.dirty, false
	}()
	if changed {
		for watcher := range r.watchers.All() {
			watcher()
		}
	}
}

// set changes a field that watchers can see.
func set[T comparable](r *Registry, field *T, value T) (changed bool) {
	if changed = *field != value; changed {
		*field, r.dirty = value, true
	}
	return changed
}

// Harnesses returns the CLIs that are known now, the taught ones too.
func (r *Registry) Harnesses() harness.Set { return r.host.Settings().Harnesses }

// List returns the sessions that have a name, exited ones too, oldest first.
func (r *Registry) List() []Session {
	return slices.DeleteFunc(r.All(), func(s Session) bool { return s.Replaced })
}

// All is List with the sessions whose names have been used again.
func (r *Registry) All() []Session {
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
	names := r.Names()
	if len(names) == 0 {
		return Session{}, fmt.Errorf("%w: %q; start one with `rt sh new`", ErrUnknown, nameOrID)
	}
	return Session{}, fmt.Errorf("%w: %q; the sessions are %s", ErrUnknown, nameOrID, strings.Join(names, ", "))
}

func (r *Registry) lookup(nameOrID string) *session {
	for _, s := range r.sessions {
		if s.Label() == nameOrID || s.ShellID == nameOrID {
			return s
		}
	}
	return nil
}

// Names returns the names of all sessions, exited ones too.
func (r *Registry) Names() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	names := make([]string, len(r.sessions))
	for i, s := range r.sessions {
		names[i] = s.Label()
	}
	return names
}

// SetTeam gives the session with this name its team settings. Call it before
// the pane is made, so that the session's first event already has them.
func (r *Registry) SetTeam(name string, team Team) {
	r.update(func() {
		if s := r.lookup(name); s == nil || !s.Live() {
			r.teams[name] = team
		} else if set(r, &s.Team, team) {
			r.herald.saveSoon()
		}
	})
}

// SetTask records the task that a session holds.
func (r *Registry) SetTask(name, task string) {
	r.update(func() {
		if s := r.lookup(name); s != nil {
			set(r, &s.Task, task)
		}
	})
}

// Dismiss forgets an exited session, with its output and its trace.
func (r *Registry) Dismiss(nameOrID string) error {
	found, err := r.Find(nameOrID)
	if err != nil {
		return err
	}
	if pane := r.options.Mux.Pane(found.ShellID); pane != nil {
		return r.options.Mux.Forget(pane)
	}
	if found.Live() {
		return fmt.Errorf("%s is still running, outside Ragtime; end it in its own terminal", found.Name)
	}
	r.update(func() { r.forget(r.lookup(found.ShellID)) })
	return nil
}

func (r *Registry) forget(s *session) {
	if s == nil {
		return
	}
	r.sessions = slices.DeleteFunc(r.sessions, func(other *session) bool { return other == s })
	r.options.Attention.Seen(s.ShellID)
	if s.pane == nil {
		s.trace.remove()
	}
	r.dirty = true
	r.herald.saveSoon()
}

// Watch calls f after each change to a session, a trace or the needs-you
// queue. It runs outside the registry's lock and must not block.
func (r *Registry) Watch(f func()) (cancel func()) { return r.watchers.Add(f) }

func (r *Registry) needFor(s *session, kind attention.Kind, text string) {
	r.options.Attention.Set(kind, s.Name, s.ShellID, text)
}
