package mux

import (
	"ragtime/term"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// EventKind says what happened.
type EventKind int

// The kinds of event.
const (
	// Started: a process began, in a new pane or again in an old one. It comes
	// before any of that process's output.
	Started EventKind = iota
	// Restored: a pane of an earlier server is back, Waiting or Ended.
	Restored
	// Adopted: a pane of an earlier server is back, and its process never stopped.
	Adopted
	// Exited: the process ended, and all its output is on the screen.
	Exited
	// Forgotten: the pane, its name and its files are gone.
	Forgotten
	// LayoutChanged: windows, their names, splits, sizes or focus. Pane is nil.
	LayoutChanged
	// JobChanged: Info's Job or Cwd, noticed shortly after output.
	JobChanged
	// TitleChanged: Info's Title, noticed in the same way.
	TitleChanged
	// Marked: a pane that is not on show has rung or printed, for the first time.
	Marked
	StatusReported // Status (OSC 7501)
	Bell
	Clipboard    // Text (OSC 52)
	Notification // Title and Text (OSC 9 and 777)
)

// Event is something that happened to a pane or to the layout.
type Event struct {
	Kind   EventKind
	Pane   *Pane
	Title  string
	Text   string
	Status term.Status
}

// Watch calls f with each event. Those of one pane come in order. A temporary
// pane is not a session, and has none of the first five kinds.
func (m *Mux) Watch(f func(Event)) (cancel func()) { return m.watchers.Add(f) }

func (m *Mux) emit(event Event) {
	if event.Kind > Forgotten || !event.Pane.spec.Temporary {
		notify(&m.watchers, event)
	}
}

func notify[T any](watchers *watch.List[func(T)], value T) {
	for f := range watchers.All() {
		rescue.Do("a watcher of panes", func() { f(value) })
	}
}
