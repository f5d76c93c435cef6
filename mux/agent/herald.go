package agent

import (
	"runtime/debug"
	"sync"
	"time"

	"ragtime/mux/attention"
	"ragtime/term/watch"
)

// The events that are announced.
const (
	EventStart = "agent-start"
	EventIdle  = "agent-idle"
	EventExit  = "agent-exit"
)

// Announcement is a change in a session that rules can act on.
type Announcement struct {
	Event   string
	Session Session
	Reason  string // why it exited
	// Restart marks the exit of a session that went with the last server.
	Restart bool
}

// herald runs the registry's calls on the store one at a time, in order, so
// that no callback waits for a transaction.
type herald struct {
	wake watch.Signal
	quit chan struct{}
	done sync.WaitGroup

	// The registry's lock guards these.
	queue   []func()
	unsaved bool
}

func newHerald() herald { return herald{wake: watch.NewSignal(), quit: make(chan struct{})} }

func (h *herald) later(f func()) {
	h.queue = append(h.queue, f)
	h.wake.Raise()
}

func (h *herald) saveSoon() {
	h.unsaved = true
	h.wake.Raise()
}

// Start begins to announce. The exits of the last server's sessions have been
// dealt with when it returns.
func (r *Registry) Start() {
	r.drain()
	r.herald.done.Go(func() {
		for {
			select {
			case <-r.herald.wake:
				r.drain()
			case <-r.herald.quit:
				return
			}
		}
	})
}

// Close stores the sessions as they are and stops following them. The next
// server announces their exits.
func (r *Registry) Close() {
	r.update(func() {
		r.closed, r.herald.unsaved = true, true
		for _, s := range r.sessions {
			if s.run != nil {
				s.run.stop()
			}
		}
	})
	close(r.herald.quit)
	r.herald.done.Wait()
	r.drain()
}

// Sync waits until the rules have heard all that has happened so far, or for a few seconds.
func (r *Registry) Sync() {
	flushed := make(chan struct{})
	r.update(func() { r.herald.later(func() { close(flushed) }) })
	select {
	case <-flushed:
	case <-r.herald.quit:
	case <-time.After(3 * time.Second):
	}
}

// drain saves after it announces: a crash between the two repeats an exit, and never loses one.
func (r *Registry) drain() {
	r.mu.Lock()
	queue := r.herald.queue
	r.herald.queue = nil
	if r.herald.unsaved {
		state := r.saved()
		queue, r.herald.unsaved = append(queue, func() { r.save(state) }), false
	}
	r.mu.Unlock()
	for _, f := range queue {
		r.survive(f)
	}
}

func (r *Registry) survive(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			r.options.Log.Error("panic in a session", "cause", cause, "stack", string(debug.Stack()))
		}
	}()
	f()
}

func (r *Registry) announce(a Announcement) { r.herald.later(func() { r.host.Announce(a) }) }

func (r *Registry) announceStart(s *session) {
	r.announce(Announcement{Event: EventStart, Session: s.Session})
	r.herald.saveSoon()
}

func (r *Registry) announceExit(s *session, reason string) {
	r.announce(Announcement{Event: EventExit, Session: s.Session, Reason: reason})
	r.herald.saveSoon()
}

// announceIdle lets the rules give the agent more to do. If they do not, a turn has finished.
func (r *Registry) announceIdle(s *session, a *run) {
	r.announce(Announcement{Event: EventIdle, Session: s.Session})
	r.herald.later(func() {
		r.update(func() {
			if s.run == a && s.State == Idle && s.pane != nil && a.worked && len(r.host.Pending(s.Name)) == 0 {
				a.worked = false
				r.needFor(s, attention.Finished, s.Name+" has finished its turn")
			}
		})
	})
}
