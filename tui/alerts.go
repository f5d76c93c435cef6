package tui

import (
	"fmt"
	"time"

	"ragtime/mux/attention"
	"ragtime/term/rescue"
	"ragtime/tui/outer"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// alertGap is the least time between two bells, or two notifications, that panes ask for.
const alertGap = 250 * time.Millisecond

// alerts is what decides whether to call the user.
type alerts struct {
	away bool // the terminal has lost the focus
	// items is the queue as last seen; nil before the first look, which calls for nothing.
	items map[string]time.Time

	lastBell, lastNotification time.Time
}

// due reports whether to pass on what a pane asks for: not if the last of its kind has only just gone.
func due(last *time.Time) bool {
	if time.Since(*last) < alertGap {
		return false
	}
	*last = time.Now()
	return true
}

func (m *model) passBell() {
	if due(&m.alerts.lastBell) {
		m.client.screen.Send(outer.Bell)
	}
}

func (m *model) passNotification(text string) {
	if due(&m.alerts.lastNotification) {
		m.notify(text)
	}
}

func (m *model) notify(text string) {
	const longest = 200
	c, text := m.client, theme.Truncate(text, longest)
	rescue.Go("a notification", func() { c.outer().Notify(text, c.screen.Send) })
}

// attend tells the focused pane and the needs-you queue what the user is looking at, and rings for what is new.
func (m *model) attend() {
	looking := m.window.Current.Focused
	if m.alerts.away || m.client.ReadOnly || m.showing(view.Full) {
		looking = nil
	}
	m.window.tellFocus(looking)
	queue := &m.client.App.Attention
	if looking != nil {
		queue.Seen(looking.ID())
	}
	known := m.alerts.items
	m.alerts.items = map[string]time.Time{}
	var fresh []attention.Item
	for _, item := range queue.Items() {
		if m.alerts.items[item.ID] = item.Since; known != nil && !known[item.ID].Equal(item.Since) {
			fresh = append(fresh, item)
		}
	}
	if len(fresh) > 0 {
		m.client.screen.Send(outer.Bell)
		m.notify(describeItems(fresh))
	}
}

func describeItems(items []attention.Item) string {
	text := items[0].Describe()
	if len(items) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(items)-1)
	}
	return text
}
