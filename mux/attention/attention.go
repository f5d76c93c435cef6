// Package attention is the queue of what needs the human.
package attention

import (
	"container/list"
	"slices"
	"strings"
	"sync"
	"time"

	"ragtime/term"
	"ragtime/term/watch"
)

// Kind says why the human is needed, and so what takes an item off the queue.
type Kind string

// The kinds of item.
const (
	Dialog   Kind = "dialog"   // ends when the dialog closes
	Finished Kind = "finished" // a turn ended; ends when the pane is seen
	HeldMail Kind = "mail"     // mail cannot be delivered; ends when it is, or the pane is seen
	Message  Kind = "message"  // mail for the human; ends when it leaves the inbox
	NoHooks  Kind = "no-hooks" // an agent runs without hooks; ends with its first hook or its exit
	Waiting  Kind = "waiting"  // from notify(as_long_as=); ends when its record no longer matches
	Notice   Kind = "notice"   // from notify() or the server; ends when it is read
)

// pressing is the order of the queue: first what holds an agent up.
var pressing = []Kind{Dialog, HeldMail, Message, Waiting, NoHooks, Notice, Finished}

// keptNotices bounds the one kind of item that nothing but the human ends.
const keptNotices = 200

// longestText has room for an agent's last words, in bytes.
const longestText = 500

// Item is one entry in the queue.
type Item struct {
	// ID tells items apart. Add derives it from the rest if it is empty.
	ID   string `json:"key"`
	Kind Kind   `json:"kind"`
	// Session and ShellID are the name and the id of the session to go to, if there is one.
	Session string `json:"session,omitempty"`
	ShellID string `json:"shell_id,omitempty"`
	// Path is the file of the tree that the item is about, if there is one.
	Path string `json:"path,omitempty"`
	// Title is that of the record at Path, which Text names only by its id.
	Title string `json:"title,omitempty"`
	// Text is one line for the human. It may come from an agent.
	Text  string    `json:"text"`
	Since time.Time `json:"since"`
	// Effect is the stored effect that the item lasts as long as, or 0.
	Effect int64 `json:"-"`
}

// Describe is the item in one line that names its session.
func (item Item) Describe() string {
	if item.Session == "" || strings.Contains(item.Text, item.Session) {
		return item.Text
	}
	return item.Session + ": " + item.Text
}

// IsInPane reports whether the item is met by going to its session's pane.
func (item Item) IsInPane() bool {
	return item.Kind == Dialog || item.Kind == Finished || item.Kind == HeldMail
}

// Queue is safe for concurrent use. The zero value is empty.
type Queue struct {
	watchers watch.List[func(Kind)]

	mu      sync.Mutex
	order   list.List // of Item
	byID    map[string]*list.Element
	notices []string // their ids, oldest first
}

// Watch calls f after each change, with the kind of item that changed. It must
// not block, nor ask for a session: the registry may be locked.
func (q *Queue) Watch(f func(Kind)) (cancel func()) { return q.watchers.Add(f) }

// Items returns the queue, the most pressing kind first, and of each kind the oldest.
func (q *Queue) Items() []Item {
	q.mu.Lock()
	defer q.mu.Unlock()
	items := make([]Item, 0, q.order.Len())
	for e := q.order.Front(); e != nil; e = e.Next() {
		items = append(items, e.Value.(Item))
	}
	slices.SortStableFunc(items, func(a, b Item) int { return slices.Index(pressing, a.Kind) - slices.Index(pressing, b.Kind) })
	return items
}

// Notices returns the items that must be stored, since nothing would raise them again.
func (q *Queue) Notices() (items []Item) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, id := range q.notices {
		items = append(items, q.byID[id].Value.(Item))
	}
	return items
}

// Add queues an item. One with the same id keeps its place, and takes the new text.
func (q *Queue) Add(item Item) {
	item.Text, item.Title = term.Shortened(item.Text, longestText), term.Summary(item.Title)
	if item.ID == "" {
		item.ID = string(item.Kind) + ":" + item.Session + ":" + item.Text
	}
	if item.Since.IsZero() {
		item.Since = time.Now()
	}
	if q.add(item) {
		q.changed(item.Kind)
	}
}

func (q *Queue) add(item Item) (changed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e := q.byID[item.ID]; e != nil {
		old := e.Value.(Item)
		item.Since = old.Since
		e.Value = item
		return item.Text != old.Text
	}
	if q.byID == nil {
		q.byID = map[string]*list.Element{}
	}
	q.byID[item.ID] = q.order.PushBack(item)
	if item.Kind == Notice {
		if q.notices = append(q.notices, item.ID); len(q.notices) > keptNotices {
			q.remove(q.notices[0])
		}
	}
	return true
}

// Resolve takes the item with this id off the queue, if it is there.
func (q *Queue) Resolve(id string) {
	q.mu.Lock()
	kind := q.remove(id)
	q.mu.Unlock()
	if kind != "" {
		q.changed(kind)
	}
}

func (q *Queue) remove(id string) Kind {
	e := q.byID[id]
	if e == nil {
		return ""
	}
	delete(q.byID, id)
	kind := q.order.Remove(e).(Item).Kind
	if kind == Notice {
		q.notices = slices.DeleteFunc(q.notices, func(other string) bool { return other == id })
	}
	return kind
}

// Set queues a session's one item of a kind or, with no text, ends it.
func (q *Queue) Set(kind Kind, name, shellID, text string) {
	if id := idOf(kind, shellID); text == "" {
		q.Resolve(id)
	} else {
		q.Add(Item{ID: id, Kind: kind, Session: name, ShellID: shellID, Text: text})
	}
}

// Has reports whether the item that Set queued is still there.
func (q *Queue) Has(kind Kind, shellID string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.byID[idOf(kind, shellID)] != nil
}

func idOf(kind Kind, shellID string) string { return string(kind) + ":" + shellID }

// Seen records that the human is looking at a session, which ends the items that only asked for a look.
func (q *Queue) Seen(shellID string) {
	q.Set(Finished, "", shellID, "")
	q.Set(HeldMail, "", shellID, "")
}

func (q *Queue) changed(kind Kind) {
	for f := range q.watchers.All() {
		f(kind)
	}
}
