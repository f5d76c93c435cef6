package agent

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ragtime/mux"
	"ragtime/mux/attention"
	"ragtime/mux/delivery"
	"ragtime/term/proc"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// The types of event, by the names that rules match.
const (
	EventStart     = "agent-start"
	EventIdle      = "agent-idle"
	EventExit      = "agent-exit"
	EventDelivered = "nudge-delivered"
	EventLimited   = "agent-limited" // a usage limit has stopped it, and its end is known
	EventLimitOver = "limit-over"    // a usage limit has ended, and the CLI does not go on by itself
	EventReused    = "name-reused"   // another session is about to start under this one's name
	EventForgotten = "forgotten"
)

// Event is a change in a session that rules can act on.
type Event struct {
	Type    string
	Session Session
	Reason  string // why it exited
	// Restart marks the exit of a session that went with the last server.
	Restart bool
	// NextProject is that of the session which takes the name.
	NextProject string
	// Mail ends with the event: it was delivered, by the route Via, or it is withdrawn.
	Mail []delivery.Mail
	Via  delivery.Route
}

// StoredPrefix starts the name of all that the registry saves: its index, and an entry for each session.
const StoredPrefix = "sessions"

// stored is what outlives a server. Panes are the mux's to restore.
type stored struct {
	Session
	Order int `json:"order,omitempty"` // rises with each new session
	// Born tells an outside agent's process from a later one with its id.
	Born uint64 `json:"born,omitempty"`
	// Daemon marks an outside agent whose process serves others too.
	Daemon bool `json:"daemon,omitempty"`
	// ReportedCost is the CLI's last figure, which starts again with each process.
	ReportedCost float64 `json:"reported_cost,omitempty"`
}

type storedIndex struct {
	Notices []attention.Item `json:"notices,omitempty"`
}

// outbox makes the registry's calls on the store one at a time, in order, so
// that no callback waits for a transaction.
type outbox struct {
	wake       watch.Signal
	quit       chan struct{}
	done       sync.WaitGroup
	newNotices atomic.Bool

	// The registry's lock guards these.
	queue   []func()
	unsaved map[*session]bool
}

func newOutbox() outbox {
	return outbox{wake: watch.NewSignal(), quit: make(chan struct{}), unsaved: map[*session]bool{}}
}

func (o *outbox) add(f func()) {
	o.queue = append(o.queue, f)
	o.wake.Raise()
}

func (r *Registry) announce(s *session, e Event) {
	e.Session = s.Session
	s.unheard++
	r.outbox.add(func() {
		defer r.update(func() {
			if s.unheard--; e.Type == EventIdle {
				r.keep(s)
			}
		})
		r.options.Announce(e)
	})
}

// save stores a session after the events so far: a crash between the two repeats an exit, and never loses one.
func (r *Registry) save(s *session) {
	r.keep(s)
	r.outbox.unsaved[s] = true
	r.outbox.wake.Raise()
}

// Start begins to announce. The exits of the last server's sessions have been
// dealt with when it returns.
func (r *Registry) Start() {
	o := &r.outbox
	unwatch := r.options.Attention.Watch(func(kind attention.Kind) {
		if kind == attention.Notice || kind == attention.Finished {
			o.newNotices.Store(true)
			o.wake.Raise()
		}
	})
	r.drain()
	o.done.Go(rescue.Func("the sessions' outbox", func() {
		defer unwatch()
		for {
			select {
			case <-o.wake:
				rescue.Do("saving sessions", r.drain)
			case <-o.quit:
				return
			}
		}
	}))
}

// Close stores the sessions as they are and stops following them. The next
// server goes on with them, or announces their exits.
func (r *Registry) Close() {
	r.Sync()
	r.update(func() {
		r.closed = true
		for _, s := range r.sessions {
			if s.run != nil {
				s.run.stop()
			}
			if s.Live() {
				r.save(s)
			}
		}
	})
	close(r.outbox.quit)
	r.outbox.done.Wait()
	r.drain()
}

// Sync waits until all that has happened so far is announced and saved, or for a few seconds.
func (r *Registry) Sync() { r.sync(3 * time.Second) }

func (r *Registry) sync(patience time.Duration) {
	flushed := make(chan struct{})
	r.update(func() {
		r.queueSaves()
		r.outbox.add(func() { close(flushed) })
	})
	select {
	case <-flushed:
	case <-r.outbox.quit:
	case <-time.After(patience):
	}
}

func (r *Registry) drain() {
	var queue []func()
	r.update(func() {
		r.queueSaves()
		queue, r.outbox.queue = r.outbox.queue, nil
	})
	if r.outbox.newNotices.Swap(false) {
		queue = append(queue, func() { r.put(StoredPrefix, storedIndex{Notices: r.notices()}) })
	}
	for _, f := range queue {
		rescue.Do("a session's event", f)
	}
}

// notices are the items that nothing would raise again.
func (r *Registry) notices() []attention.Item {
	finished := slices.DeleteFunc(r.options.Attention.Items(), func(item attention.Item) bool { return item.Kind != attention.Finished })
	return append(r.options.Attention.Notices(), finished...)
}

func (r *Registry) queueSaves() {
	for s := range r.outbox.unsaved {
		name, entry := StoredPrefix+"/"+s.ShellID, s.stored
		entry.Command, entry.Task, entry.Unread, entry.Held = nil, "", 0, ""
		put := func() { r.put(name, entry) }
		if r.byID[s.ShellID] != s {
			put = func() { r.options.Save(name, nil) }
		}
		r.outbox.queue = append(r.outbox.queue, put)
	}
	clear(r.outbox.unsaved)
}

func (r *Registry) put(name string, value any) {
	if data, err := json.Marshal(value); err != nil {
		r.options.Log.Error("a session was not stored", "name", name, "error", err)
	} else {
		r.options.Save(name, data)
	}
}

// Load brings back what Save was given, and returns the names of what it cannot read. Call it
// before any pane starts. Those that still run go on; the rest have exited.
func (r *Registry) Load(saved map[string][]byte) (damaged []string) {
	var index storedIndex
	entries := map[string]stored{}
	usable := func(entry stored) bool { return cmp.Or(mux.CheckName(entry.ShellID), mux.CheckName(entry.Name)) == nil }
	if data := saved[StoredPrefix]; len(data) > 0 {
		if json.Unmarshal(data, &index) != nil {
			index, damaged = storedIndex{}, append(damaged, StoredPrefix)
		}
	}
	for name, data := range saved {
		var entry stored
		if json.Unmarshal(data, &entry) == nil && usable(entry) {
			entries[entry.ShellID] = entry
		} else if name != StoredPrefix {
			damaged = append(damaged, name)
		}
	}
	for _, notice := range index.Notices {
		r.options.Attention.Add(notice)
	}
	r.outbox.newNotices.Store(true)
	r.update(func() {
		for _, entry := range slices.SortedFunc(maps.Values(entries), func(a, b stored) int { return a.Order - b.Order }) {
			s := r.add(entry)
			if !r.awaitAdoption(s) && s.Live() && !r.rejoin(s) {
				r.stopped(s)
			}
		}
		r.prune()
	})
	return damaged
}

// rejoin takes up an outside agent again.
func (r *Registry) rejoin(s *session) bool {
	kind, err := r.Harnesses().ByName(s.Agent)
	p, gone := proc.Find(s.PID)
	if !s.Outside || err != nil || gone != nil || p.Born != s.Born {
		return false
	}
	state := cmp.Or(r.readKept(s, p.PID), new(kept))
	if r.runOutside(s, p); state.Run != nil {
		s.takeUp(state)
	}
	r.goOn(s, r.newRun(s, kind, nil, p.PID), state)
	return true
}

// stopped ends a session that went with the last server.
func (r *Registry) stopped(s *session) {
	s.PID = 0
	r.enter(s, Exited, "the server stopped")
	r.announce(s, Event{Type: EventExit, Reason: s.Detail, Restart: true})
	r.save(s)
}
