package tui

import (
	"ragtime/mux"
	"ragtime/mux/agent"
)

// Agents lay their dialogs out for a terminal of at least this size.
const dialogWidth, dialogHeight = 80, 24

// enlarged is a pane that has been given room to show its dialog whole, and what gave way.
type enlarged struct {
	pane                 *mux.Pane
	zoomed, hidesSidebar bool
}

// enlarge makes room for the focused pane's dialog, if it has one.
func (m *model) enlarge() {
	m.follow()
	m.shrink()
	p := m.window.Current.Focused
	if p == nil || p == m.enlarged.pane || !m.hasDialog(p) {
		return
	}
	m.enlarged = enlarged{pane: p, hidesSidebar: m.paneArea().Dx() < dialogWidth}
	if size := m.window.content(p).Size(); len(m.window.Current.Tiles) > 1 && (size.X < dialogWidth || size.Y < dialogHeight) {
		m.enlarged.zoomed = m.client.App.Mux.ToggleZoom(p) == nil
	}
}

// shrink puts things back once the dialog is answered, or the user has gone elsewhere.
func (m *model) shrink() {
	e := m.enlarged
	if e.pane == nil || e.pane == m.window.Current.Focused && m.hasDialog(e.pane) {
		return
	}
	m.enlarged, m.unchanged = enlarged{}, false
	for _, w := range m.window.Windows {
		if e.zoomed && w.Zoomed && w.Focused == e.pane {
			m.Fail(m.client.App.Mux.ToggleZoom(e.pane))
		}
	}
	m.follow()
}

func (m *model) hasDialog(p *mux.Pane) bool {
	session, _ := m.client.App.Agents.Get(p.ID())
	return session.State == agent.NeedsYou
}
