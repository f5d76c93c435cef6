package agent

import (
	"slices"
	"time"
)

// NeedKind says why the human is needed, and so what ends the need.
type NeedKind string

// The kinds of need.
const (
	NeedDialog   NeedKind = "dialog"   // ends when the dialog closes
	NeedFinished NeedKind = "finished" // a turn ended; ends when the pane is seen
	NeedMail     NeedKind = "mail"     // mail cannot be delivered; ends when it is, or is seen
	NeedMessage  NeedKind = "message"  // mail for the human; ends when it leaves the inbox
	NeedNotice   NeedKind = "notice"   // from notify() or the server; ends with Resolve
)

// Need is one entry in the queue of what needs the human.
type Need struct {
	// Key identifies the need. AddNeed derives it from the rest if it is empty.
	Key  string   `json:"key"`
	Kind NeedKind `json:"kind"`
	// Session is the session to go to, if there is one.
	Session string `json:"session,omitempty"`
	// Path is the file of the tree that the need is about, if there is one.
	Path string `json:"path,omitempty"`
	// Text is one line for the human. It may come from an agent.
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
}

// Needs returns the queue, oldest first.
func (r *Registry) Needs() []Need {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.needs)
}

// AddNeed queues a need. One with the same key keeps its place.
func (r *Registry) AddNeed(n Need) {
	r.mu.Lock()
	r.addNeed(n)
	r.mu.Unlock()
	r.changed()
}

func (r *Registry) addNeed(n Need) {
	if n.Key == "" {
		n.Key = string(n.Kind) + ":" + n.Session + ":" + n.Text
	}
	if i := slices.IndexFunc(r.needs, func(old Need) bool { return old.Key == n.Key }); i >= 0 {
		r.needs[i].Text = n.Text
		return
	}
	n.Since = time.Now()
	r.needs = append(r.needs, n)
}

// Resolve takes the need with this key off the queue.
func (r *Registry) Resolve(key string) {
	r.dropNeeds(func(n Need) bool { return n.Key == key })
}

// Seen records that the human is looking at a session, which ends the needs
// that only asked for a look. It notifies watchers only if there were any.
func (r *Registry) Seen(nameOrID string) {
	s, ok := r.Get(nameOrID)
	if !ok {
		return
	}
	r.dropNeeds(func(n Need) bool {
		return n.Session == s.Name && (n.Kind == NeedFinished || n.Kind == NeedMail)
	})
}

func (r *Registry) dropNeeds(match func(Need) bool) {
	r.mu.Lock()
	before := len(r.needs)
	r.needs = slices.DeleteFunc(r.needs, match)
	dropped := len(r.needs) < before
	r.mu.Unlock()
	if dropped {
		r.changed()
	}
}
