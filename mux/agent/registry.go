package agent

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ragtime/mux"
	"ragtime/mux/attention"
	"ragtime/mux/delivery"
	"ragtime/mux/harness"
	"ragtime/mux/trace"
	"ragtime/term/proc"
	"ragtime/term/watch"
)

// ErrUnknown is wrapped by the error for a name that no session has.
var ErrUnknown = errors.New("no such session")

// Settings are the user's choices.
type Settings struct {
	Harnesses  harness.Set
	TraceLimit int64 // bytes for each session
	// KeepExited and KeepFor bound the exited sessions that have no pane.
	KeepExited int
	KeepFor    time.Duration
}

// Options configure New. Of the functions, only Settings is called with the registry locked.
type Options struct {
	Mux       *mux.Mux
	Attention *attention.Queue
	Log       *slog.Logger
	// PaneDir and OutsideDir hold a directory for each session, named by its shell id.
	PaneDir, OutsideDir string

	Settings func() Settings
	Locate   func(dir string) Place
	// Decide asks the rules about a hook.
	Decide func(Session, harness.Hook) harness.Reply
	// Announce tells the rules what has happened. Save stores what Load needs, or with nil deletes it.
	// They are called one at a time, and must take effect in that order, however late.
	Announce func(Event)
	Save     func(name string, data []byte)
}

// Registry holds every session. Its methods are safe for concurrent use, and
// those that only read may be called from inside a rule.
type Registry struct {
	options  Options
	outbox   outbox
	watchers watch.List[func()]

	mu       sync.Mutex
	sessions []*session // oldest first
	labels   []string   // theirs; replaced, never changed in place
	byID     map[string]*session
	byName   map[string]*session // without those that are Replaced
	byPID    map[int]*session    // the live ones
	// outside counts the live outside agents by the pane that they were started in, or "".
	outside   map[string]int
	launching map[string]launch
	teams     map[string]Team // by name, for the next session that has it
	dirty     bool            // watchers have not heard of a change
	closed    bool
}

// session is guarded by the registry's lock, but for its trace and typing.
type session struct {
	stored
	pane *mux.Pane // nil for an outside agent
	run  *run      // nil unless an agent runs
	// source is the process that its agent's hooks come from, or last came from.
	source proc.Process
	// startedIn is the pane that an outside agent descends from, if any.
	startedIn string
	box       delivery.Box
	// heldSince is when Held changed, until the human has been told.
	heldSince time.Time
	// unheard counts its events that the rules have yet to hear.
	unheard int
	// keptAs is what keep last wrote. awaited is what the last server did, until its pane is adopted.
	keptAs    []byte
	keepFails bool
	awaited   *kept
	trace     trace.Log
	typing    sync.Mutex // held while the input file types
}

// New returns an empty registry. It announces nothing until Start.
func New(options Options) *Registry {
	return &Registry{
		options: options, outbox: newOutbox(),
		byID: map[string]*session{}, byName: map[string]*session{}, byPID: map[int]*session{},
		outside: map[string]int{}, launching: map[string]launch{}, teams: map[string]Team{},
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

// with is update for one session, if it is known and the server is not stopping.
func (r *Registry) with(nameOrID string, f func(*session)) {
	r.update(func() {
		if s := r.lookup(nameOrID); s != nil && !r.closed {
			f(s)
		}
	})
}

// set changes a field that watchers can see.
func set[T comparable](r *Registry, field *T, value T) (changed bool) {
	if changed = *field != value; changed {
		*field, r.dirty = value, true
	}
	return changed
}

// Watch calls f after each change to a session or a trace. It runs outside the registry's lock and must not block.
func (r *Registry) Watch(f func()) (cancel func()) { return r.watchers.Add(f) }

// Harnesses returns the CLIs that are known now, the taught ones too.
func (r *Registry) Harnesses() harness.Set { return r.options.Settings().Harnesses }

// List returns the sessions that have a name, exited ones too, oldest first.
func (r *Registry) List() []Session { return ListAs(r, func(s *Session) Session { return *s }) }

// ListAs is List for one who needs only a part of each session. part runs under the registry's lock.
func ListAs[T any](r *Registry, part func(*Session) T) []T {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := make([]T, 0, len(r.sessions))
	for _, s := range r.sessions {
		if !s.Replaced {
			list = append(list, part(&s.Session))
		}
	}
	return list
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

// Labels returns what All's sessions are called. The result must not be changed.
func (r *Registry) Labels() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.labels == nil {
		for _, s := range r.sessions {
			r.labels = append(r.labels, s.Label())
		}
	}
	return slices.Clip(r.labels)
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
	return cmp.Or(r.byID[nameOrID], r.byName[nameOrID])
}

// add makes a session known, and gives it its name unless it has lost that.
func (r *Registry) add(from stored) *session {
	s := &session{stored: from}
	s.trace.Path, s.box.Journal = filepath.Join(r.dirOf(s), "events.jsonl"), filepath.Join(r.dirOf(s), "handed")
	if n := len(r.sessions); n > 0 {
		s.Order = max(s.Order, r.sessions[n-1].Order+1)
	}
	if !s.Replaced {
		if old := r.byName[s.Name]; old != nil {
			old.Replaced = true
			r.options.Attention.Seen(old.ShellID)
			r.save(old)
		}
		r.byName[s.Name] = s
	}
	r.sessions, r.byID[s.ShellID], r.labels, r.dirty = append(r.sessions, s), s, nil, true
	return s
}

func (r *Registry) dirOf(s *session) string {
	if s.Outside {
		return filepath.Join(r.options.OutsideDir, s.ShellID)
	}
	return filepath.Join(r.options.PaneDir, s.ShellID)
}

// Forget drops an exited session, with its output and its trace, and withdraws its mail.
func (r *Registry) Forget(shellID string) error {
	if pane := r.options.Mux.Pane(shellID); pane != nil {
		return r.options.Mux.Forget(pane)
	}
	var err error
	r.with(shellID, func(s *session) {
		if s.Live() {
			err = fmt.Errorf("%s is still running, outside Ragtime; end it in its own terminal", s.Name)
		} else {
			r.forget(s)
		}
	})
	return err
}

func (r *Registry) forget(s *session) {
	r.sessions = slices.DeleteFunc(r.sessions, func(other *session) bool { return other == s })
	if delete(r.byID, s.ShellID); !s.Replaced {
		delete(r.byName, s.Name)
	}
	r.labels, r.dirty = nil, true
	r.options.Attention.Seen(s.ShellID)
	if s.pane == nil {
		_ = os.RemoveAll(r.dirOf(s)) // what is left is only a log
	}
	r.announce(s, Event{Type: EventForgotten, Mail: s.box.All()})
	r.save(s)
}

// prune forgets the exited sessions that retention no longer covers. Those with panes go with their panes.
func (r *Registry) prune() {
	settings := r.options.Settings()
	exited := slices.DeleteFunc(slices.Clone(r.sessions), func(s *session) bool {
		return s.Live() || s.pane != nil || r.options.Mux.Pane(s.ShellID) != nil
	})
	slices.SortFunc(exited, func(a, b *session) int { return b.Since.Compare(a.Since) })
	for i, s := range exited {
		if i >= settings.KeepExited || time.Since(s.Since) > settings.KeepFor {
			r.forget(s)
		}
	}
}

// SetTeam gives the session with this name its team settings. Call it before
// the pane is made, so that the session's first event already has them.
func (r *Registry) SetTeam(name string, team Team) {
	r.update(func() {
		if s := r.lookup(name); s == nil || !s.Live() {
			r.teams[name] = team
		} else if set(r, &s.Team, team) {
			r.save(s)
		}
	})
}

// SetTask records the task that a session holds.
func (r *Registry) SetTask(nameOrID, task string) {
	r.with(nameOrID, func(s *session) { set(r, &s.Task, task) })
}

// SetTools records what a session's agent is launched with in place of the files.
func (r *Registry) SetTools(shellID string, tools Access) {
	r.with(shellID, func(s *session) {
		if s.run != nil && set(r, &s.Tools, tools) {
			s.run.mail.Tools = string(tools)
			r.save(s)
		}
	})
}

// SetDiscarded records that a session's worktree has been thrown away.
func (r *Registry) SetDiscarded(shellID string) {
	r.with(shellID, func(s *session) {
		if set(r, &s.Discarded, true) {
			r.save(s)
		}
	})
}

// NoHooks records, and tells the human, that a session's agent runs without hooks. Its first hook or its end takes that back.
func (r *Registry) NoHooks(shellID, remedy string) {
	r.with(shellID, func(s *session) {
		if s.run != nil && !s.run.hooked {
			r.setNoHooks(s, remedy)
		}
	})
}

func (r *Registry) setNoHooks(s *session, remedy string) {
	if set(r, &s.NoHooks, remedy) {
		r.callHuman(s, attention.NoHooks, remedy)
	}
}

// Post puts mail in a session's box. Mail for one that is forgotten is withdrawn.
func (r *Registry) Post(nameOrID string, mail delivery.Mail) {
	r.update(func() {
		s := r.lookup(nameOrID)
		if s == nil {
			if pane := r.options.Mux.Pane(nameOrID); pane != nil { // the last server left the pane, but stored no session for it
				s = r.sessionFor(pane, pane.Info())
			}
		}
		if s != nil {
			s.box.Add(mail)
			r.mailChanged(s)
		} else {
			gone := Session{Name: nameOrID, ShellID: nameOrID, State: Exited}
			r.announce(&session{stored: stored{Session: gone}}, Event{Type: EventForgotten, Mail: []delivery.Mail{mail}})
		}
	})
}

// Unpost takes mail out of a session's box: it was withdrawn, or its receipt is stored.
func (r *Registry) Unpost(shellID string, id int64) {
	r.with(shellID, func(s *session) {
		s.box.Remove(id)
		r.mailChanged(s)
	})
}

func (r *Registry) mailChanged(s *session) {
	set(r, &s.Unread, s.box.Unread())
	switch {
	case s.run != nil:
		s.run.wake.Raise()
	case s.box.Waiting() == 0:
		r.hold(s, "")
	case s.Live():
		r.hold(s, "no agent runs in this pane")
	default:
		r.hold(s, "it has exited")
	}
}

func (r *Registry) hold(s *session, why string) {
	if set(r, &s.Held, why) {
		s.heldSince = time.Now()
		r.callHuman(s, attention.HeldMail, "")
	}
}

func (r *Registry) callHuman(s *session, kind attention.Kind, text string) {
	r.options.Attention.Set(kind, s.Name, s.ShellID, text)
}

// Trace returns the latest entries, at most limit, oldest first. An empty name means every session.
func (r *Registry) Trace(nameOrID string, limit int) []trace.Entry {
	var logs []*trace.Log
	r.mu.Lock()
	for _, s := range r.sessions {
		if nameOrID == "" || s == r.lookup(nameOrID) {
			logs = append(logs, &s.trace)
		}
	}
	r.mu.Unlock()
	return trace.Latest(limit, logs...)
}

// TraceLog returns a session's events.jsonl, or nil.
func (r *Registry) TraceLog(nameOrID string) *trace.Log {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.lookup(nameOrID); s != nil {
		return &s.trace
	}
	return nil
}
