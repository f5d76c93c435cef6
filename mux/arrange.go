package mux

import (
	"slices"

	"ragtime/mux/layout"
)

// edit changes the window that a pane is in.
func (m *Mux) edit(p *Pane, change func(*window)) (err error) {
	m.rearrange(func() {
		if w := m.windowOf(p); w != nil {
			change(w)
		} else {
			err = p.closedError()
		}
	})
	return err
}

// FocusToward focuses a neighbour of a pane: of several, the last one focused.
func (m *Mux) FocusToward(p *Pane, direction layout.Direction) error {
	return m.edit(p, func(w *window) {
		neighbours := w.neighbours(p, direction)
		if i := slices.IndexFunc(w.panes, func(other *Pane) bool { return slices.Contains(neighbours, other.id) }); i >= 0 {
			w.focus(w.panes[i])
		}
	})
}

// Focus focuses a pane in its window, and takes no viewer there.
func (m *Mux) Focus(p *Pane) error { return m.edit(p, func(w *window) { w.focus(p) }) }

// FocusLast focuses the pane that had the focus before, in this pane's window.
func (m *Mux) FocusLast(p *Pane) error {
	return m.edit(p, func(w *window) { w.focus(w.panes[min(1, len(w.panes)-1)]) })
}

// ToggleZoom gives a pane its whole window, or gives the window back.
func (m *Mux) ToggleZoom(p *Pane) error {
	return m.edit(p, func(w *window) {
		w.focus(p)
		w.zoomed = !w.zoomed && len(w.panes) > 1
	})
}

// Resize moves one of a pane's borders.
func (m *Mux) Resize(p *Pane, direction layout.Direction, cells int) error {
	return m.edit(p, func(w *window) {
		m.keepPage(w, p)
		w.zoomed = false
		w.root.Resize(w.size, p.id, direction, cells)
	})
}

// SetLength makes a pane this wide or this tall, as far as its neighbours allow.
func (m *Mux) SetLength(p *Pane, axis layout.Axis, length layout.Length) error {
	return m.edit(p, func(w *window) {
		m.keepPage(w, p)
		w.zoomed = false
		w.root.SetLength(w.size, p.id, axis, length)
	})
}

// Drag moves a border, found with layout.EdgeAt, to a cell of its window.
func (m *Mux) Drag(edge layout.Edge, x, y int) {
	m.rearrange(func() {
		p := m.lookup(edge.Pane)
		w := m.windowOf(p)
		if w == nil {
			return
		}
		page := w.pageOf(p.id)
		dragged := page.Clone()
		if dragged.Drag(w.size, edge, x, y); !slices.Equal(dragged.Arrange(w.size), page.Arrange(w.size)) {
			m.keepPage(w, p)
			w.root = dragged
		}
	})
}

// Arrange lays a pane's window out by a preset; "" means the next in turn.
func (m *Mux) Arrange(p *Pane, preset layout.Preset) error {
	return m.edit(p, func(w *window) {
		if presets := layout.Presets(); preset == "" {
			preset = presets[(slices.Index(presets, w.preset)+1)%len(presets)]
		}
		w.apply(preset)
	})
}

// RenameWindow names a pane's window. With "", the name follows the focus again.
func (m *Mux) RenameWindow(p *Pane, name string) error {
	name, err := cleanLabel(name)
	if err != nil {
		return err
	}
	return m.edit(p, func(w *window) { w.name = name })
}

// SetSynced says whether the user's keys go to all the panes of a pane's window. It is not stored.
func (m *Mux) SetSynced(p *Pane, synced bool) error {
	return m.edit(p, func(w *window) { w.synced = synced })
}
