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
func (r *Registry) AddNeed(n Need) { r.update(func() { r.addNeed(n) }) }

func (r *Registry) addNeed(n Need) {
	n.Text = oneLine(n.Text)
	if n.Key == "" {
		n.Key = string(n.Kind) + ":" + n.Session + ":" + n.Text
	}
	if i := slices.IndexFunc(r.needs, func(old Need) bool { return old.Key == n.Key }); i >= 0 {
		set(r, &r.needs[i].Text, n.Text)
		return
	}
	if n.Since.IsZero() {
		n.Since = time.Now()
	}
	r.needs, r.dirty = append(r.needs, n), true
	if n.Kind == NeedNotice {
		r.keepLatestNotices()
	}
}

// keepLatestNotices bounds the one kind of need that nothing ends but the human.
func (r *Registry) keepLatestNotices() {
	const keep = 200
	count := 0
	for i, n := range slices.Backward(r.needs) {
		if n.Kind == NeedNotice {
			if count++; count > keep {
				r.needs = slices.Delete(r.needs, i, i+1)
				break
			}
		}
	}
	r.herald.saveSoon()
}

// needFor queues a session's one need of a kind or, with no text, ends it.
func (r *Registry) needFor(s *session, kind NeedKind, text string) {
	key := string(kind) + ":" + s.ShellID
	if text == "" {
		r.dropNeeds(func(n Need) bool { return n.Key == key })
	} else {
		r.addNeed(Need{Key: key, Kind: kind, Session: s.Name, Text: text})
	}
}

// Resolve takes the need with this key off the queue.
func (r *Registry) Resolve(key string) {
	r.update(func() {
		r.dropNeeds(func(n Need) bool {
			if n.Key == key && n.Kind == NeedNotice {
				r.herald.saveSoon()
			}
			return n.Key == key
		})
	})
}

// Seen records that the human is looking at a session, which ends the needs
// that only asked for a look. It notifies watchers only if there were any.
func (r *Registry) Seen(nameOrID string) {
	r.update(func() {
		if s := r.lookup(nameOrID); s != nil {
			r.needFor(s, NeedFinished, "")
			r.needFor(s, NeedMail, "")
		}
	})
}

func (r *Registry) dropNeeds(match func(Need) bool) {
	before := len(r.needs)
	if r.needs = slices.DeleteFunc(r.needs, match); len(r.needs) < before {
		r.dirty = true
	}
}
