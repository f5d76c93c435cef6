package tui

import (
	"slices"
	"strings"
	"sync"

	"ragtime/mux"
	"ragtime/term/watch"
)

// news is what the mux has said since the loop last looked: the latest event of each kind, for each pane.
type news struct {
	mu      sync.Mutex
	events  []mux.Event
	arrived watch.Signal
}

// add runs on a pane's goroutine, and so never waits for the loop.
func (n *news) add(event mux.Event) {
	if event.Kind == mux.StatusReported {
		return
	}
	n.mu.Lock()
	same := func(old mux.Event) bool { return old.Kind == event.Kind && old.Pane == event.Pane }
	n.events = append(slices.DeleteFunc(n.events, same), event)
	n.mu.Unlock()
	n.arrived.Raise()
}

func (n *news) take() (events []mux.Event) {
	n.mu.Lock()
	defer n.mu.Unlock()
	events, n.events = n.events, nil
	return events
}

// followNews tells the loop of the mux's events and of the terminal's size.
func (c *client) followNews() {
	n := &news{arrived: watch.NewSignal()}
	defer c.App.Mux.Watch(n.add)()
	n.add(mux.Event{Kind: mux.LayoutChanged}) // for what happened before the watch
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-c.Resized:
			c.do(func(m *model) {
				m.measure()
				c.markActive()
			})
		case <-n.arrived:
			c.do(func(m *model) { m.hear(n.take()) })
		}
	}
}

func (m *model) hear(events []mux.Event) {
	m.unchanged = true
	for _, event := range events {
		switch event.Kind {
		case mux.Bell:
			m.passBell()
		case mux.Notification:
			// An agent's own notification would repeat the one for its need.
			if session, _ := m.client.App.Agents.Get(event.Pane.ID()); session.Agent == "" {
				text := slices.DeleteFunc([]string{event.Pane.Name(), event.Title, event.Text}, func(s string) bool { return s == "" })
				m.passNotification(strings.Join(text, ": "))
			}
		case mux.Clipboard:
			// A pane that the user cannot see does not get to replace what they copied.
			if m.window.watched[event.Pane] != nil {
				m.setClipboard(copied{text: event.Text})
			}
		case mux.TitleChanged:
			m.unchanged = m.unchanged && (m.window.watched[event.Pane] == nil || m.isAgent(event.Pane))
		default:
			m.unchanged = false
		}
	}
}
