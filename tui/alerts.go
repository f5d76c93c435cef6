package tui

import (
	"fmt"
	"time"

	"ragtime/mux/agent"
	"ragtime/tui/outer"
	"ragtime/tui/statusbar"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// alertGap is the least time between two bells, or two notifications, that panes ask for.
const alertGap = 250 * time.Millisecond

// alerts is what decides whether to call the user.
type alerts struct {
	away bool // the terminal has lost the focus
	// needs is the queue as last seen; nil before the first look, which calls for nothing.
	needs map[string]time.Time

	lastBell, lastNotification time.Time
}

// alert passes on what a pane asks for, unless the last of its kind has only just gone.
func (m *model) alert(last *time.Time, sequence string) {
	if time.Since(*last) >= alertGap {
		*last = time.Now()
		m.client.screen.Send(sequence)
	}
}

func (m *model) notification(text string) string {
	const longest = 200
	return outer.Notification(m.client.Caller.Env, theme.Truncate(text, longest))
}

// attend tells the focused pane and the needs-you queue what the user is looking at, and rings for what is new.
func (m *model) attend() {
	looking := m.window.Current.Focused
	if m.alerts.away || m.showing(view.Full) {
		looking = nil
	}
	m.window.tellFocus(looking)
	agents := m.client.App.Agents
	if looking != nil {
		agents.Seen(looking.ID())
	}
	known := m.alerts.needs
	m.alerts.needs = map[string]time.Time{}
	var fresh []agent.Need
	for _, need := range agents.Needs() {
		if m.alerts.needs[need.Key] = need.Since; known != nil && !known[need.Key].Equal(need.Since) {
			fresh = append(fresh, need)
		}
	}
	if len(fresh) > 0 {
		m.client.screen.Send(outer.Bell + m.notification(describeNeeds(fresh)))
	}
}

func describeNeeds(needs []agent.Need) string {
	text := statusbar.Describe(needs[0])
	if len(needs) > 1 {
		text += fmt.Sprintf(" (and %d more)", len(needs)-1)
	}
	return text
}
