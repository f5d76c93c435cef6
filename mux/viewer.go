package mux

import (
	"errors"
	"fmt"
	"slices"

	"ragtime/mux/layout"
)

// Viewer is one client's place among the windows. The window on show is its
// own; a window's focus is shared, and its size is the last active viewer's.
type Viewer struct {
	mux     *Mux
	watches bool // see NewWatcher
	// Guarded by the Mux's lock.
	area    layout.Size
	visited []*window // the one on show first
}

// NewViewer starts at the window that was last shown. It sizes no window until
// SetArea is called.
func (m *Mux) NewViewer() *Viewer {
	v := &Viewer{mux: m}
	m.rearrange(func() { m.viewers = slices.Insert(m.viewers, 0, v) })
	return v
}

// NewWatcher is a viewer that changes nothing for the others: no size, focus or mark.
func (m *Mux) NewWatcher() *Viewer {
	v := &Viewer{mux: m, watches: true}
	m.rearrange(func() { m.viewers = append(m.viewers, v) })
	return v
}

// Front returns the viewer that was last active. With none, it is one that says where the next will start.
func (m *Mux) Front() *Viewer {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.front()
}

// Close ends the viewer. Its window takes another viewer's size, if it has one.
func (v *Viewer) Close() {
	v.mux.rearrange(func() { v.mux.viewers = without(v.mux.viewers, v) })
}

// Watch calls f when Windows may have changed.
func (v *Viewer) Watch(f func()) (cancel func()) {
	return v.mux.Watch(func(event Event) {
		if event.Kind == LayoutChanged {
			f()
		}
	})
}

// Windows lists the windows, and the one that this viewer shows. That is zero once the last pane has closed.
func (v *Viewer) Windows() (all []Window, current Window) {
	v.mux.mu.Lock()
	defer v.mux.mu.Unlock()
	all = v.mux.snapshots()
	if len(v.visited) > 1 {
		all[slices.Index(v.mux.windows, v.visited[1])].Last = true
	}
	if i := slices.Index(v.mux.windows, v.window()); i >= 0 {
		current = all[i]
	}
	return all, current
}

// Focused returns the pane that gets this viewer's keys, or nil if there is none.
func (v *Viewer) Focused() *Pane {
	v.mux.mu.Lock()
	defer v.mux.mu.Unlock()
	if w := v.window(); w != nil {
		return w.focused()
	}
	return nil
}

// SetArea gives the room that the client has for panes and their title rows.
func (v *Viewer) SetArea(area layout.Size) {
	v.mux.rearrange(func() { v.area = layout.Size{W: max(area.W, 1), H: max(area.H, 1)} })
}

// MarkActive says that the user is at this client, so that its window takes
// its size. It is cheap enough to call for each key.
func (v *Viewer) MarkActive() {
	m := v.mux
	m.mu.Lock()
	i := slices.Index(m.viewers, v)
	m.mu.Unlock()
	if i > 0 && !v.watches {
		m.rearrange(v.activate)
	}
}

func (v *Viewer) activate() {
	if m := v.mux; slices.Contains(m.viewers, v) {
		m.viewers = slices.Insert(without(m.viewers, v), 0, v)
	}
}

// Show goes to a pane's window and focuses the pane.
func (v *Viewer) Show(p *Pane) error {
	return v.mux.edit(p, func(w *window) {
		if v.show(w); !v.watches {
			w.focus(p)
		}
	})
}

// Select makes a pane's window the latest of its workspace, and goes there only from a window of the same.
func (v *Viewer) Select(p *Pane) error {
	return v.mux.edit(p, func(w *window) {
		if here := v.window(); here != nil && here.workspace == w.workspace {
			v.show(w)
		} else {
			v.mux.noteSelected(w)
		}
	})
}

// SelectWindow goes to the window with this number.
func (v *Viewer) SelectWindow(number int) error {
	return v.choose(fmt.Errorf("there is no window %d", number), func(windows []*window) int {
		return slices.IndexFunc(windows, func(w *window) bool { return w.number == number })
	})
}

// StepWindow goes to the next window (1) or the previous (-1), round the ends.
func (v *Viewer) StepWindow(step int) error {
	return v.choose(errors.New("there is no other window"), func(windows []*window) int {
		if len(windows) < 2 {
			return -1
		}
		return (slices.Index(windows, v.window()) + step + len(windows)) % len(windows)
	})
}

// LastWindow goes back to the window that was on show before this one.
func (v *Viewer) LastWindow() error {
	return v.choose(errors.New("no other window has been shown"), func(windows []*window) int {
		if len(v.visited) < 2 {
			return -1
		}
		return slices.Index(windows, v.visited[1])
	})
}

// choose shows the window at the index that pick returns, or fails with missing.
func (v *Viewer) choose(missing error, pick func([]*window) int) error {
	v.mux.rearrange(func() {
		if i := pick(v.mux.windows); i >= 0 {
			v.show(v.mux.windows[i])
			missing = nil
		}
	})
	return missing
}

func (v *Viewer) window() *window {
	if len(v.visited) == 0 {
		return nil
	}
	return v.visited[0]
}

func (v *Viewer) show(w *window) {
	if v.visited = slices.Insert(without(v.visited, w), 0, w); !v.watches {
		v.mux.noteSelected(w)
	}
}

func (d *desk) noteSelected(w *window) {
	d.selections++
	w.selected = d.selections
}
