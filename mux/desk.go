package mux

import (
	"cmp"
	"slices"
	"time"

	"ragtime/mux/layout"
	"ragtime/term/pty"
)

// desk is the windows and who is looking at them. The Mux's lock guards it.
type desk struct {
	windows []*window // by number
	viewers []*Viewer // the most recently active first, and those that only watch last
	// standIn follows the front viewer, and takes its place while there is none. A new viewer starts where it is.
	standIn      Viewer
	lastWindowID int
	selections   int // counts them, to order the windows by use
}

// rearrange runs a change to the desk under the lock, and then sizes the
// panes, tells the watchers and has the result stored.
func (m *Mux) rearrange(change func()) {
	func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		change()
		m.settle()
	}()
	m.emit(Event{Kind: LayoutChanged})
	m.saveAfter(200 * time.Millisecond) // one write for a whole drag
}

// settle gives every viewer a window, and every window its size.
func (d *desk) settle() {
	if d.standIn.window() == nil && len(d.windows) > 0 {
		d.standIn.show(d.windows[0])
	}
	for _, v := range slices.Backward(d.viewers) {
		if v.window() == nil && len(d.windows) > 0 {
			v.visited = slices.Clone(d.standIn.visited)
		}
		if w := v.window(); w != nil && v.area != (layout.Size{}) && !v.watches {
			w.size = v.area
		}
	}
	d.standIn.visited = slices.Clone(d.front().visited)
	for _, w := range d.windows {
		w.fit()
		shown := slices.ContainsFunc(d.viewers, func(v *Viewer) bool { return v.window() == w && !v.watches })
		for _, p := range w.panes {
			p.marks.setHidden(!shown)
		}
	}
}

func (d *desk) front() *Viewer {
	if len(d.viewers) > 0 && !d.viewers[0].watches {
		return d.viewers[0]
	}
	return &d.standIn
}

func (d *desk) snapshots() []Window {
	list := make([]Window, len(d.windows))
	for i, w := range d.windows {
		list[i] = w.snapshot()
	}
	return list
}

func (d *desk) find(is func(*window) bool) *window {
	if i := slices.IndexFunc(d.windows, is); i >= 0 {
		return d.windows[i]
	}
	return nil
}

func (d *desk) windowOf(p *Pane) *window {
	return d.find(func(w *window) bool { return slices.Contains(w.panes, p) })
}

func (d *desk) sortWindows() {
	slices.SortFunc(d.windows, func(a, b *window) int { return a.number - b.number })
}

// area is the size for a new window: that of whoever is likely to look at it.
func (d *desk) area(fallback layout.Size) layout.Size { return cmp.Or(d.front().area, fallback) }

// hungUp is the exit of a pane that went with the last server, and was never started again.
var hungUp = pty.Exit{Code: 129, Signal: "SIGHUP"}

// unplace closes a pane: it leaves its window for good.
func (d *desk) unplace(p *Pane) {
	p.mu.Lock()
	p.info.Closed = true
	if p.info.State == Waiting {
		p.info.State, p.info.Ended, p.info.Exit = Ended, time.Now(), hungUp
	}
	ended := p.info.State == Ended
	p.mu.Unlock()
	if ended {
		p.screen.release()
	}
	d.takeOut(p)
}

// takeOut removes a pane from its window, and the window if that leaves it empty.
func (d *desk) takeOut(p *Pane) {
	w := d.windowOf(p)
	if w == nil {
		return
	}
	if len(w.panes) > 1 {
		w.root.Remove(p.id)
		w.panes, w.zoomed = without(w.panes, p), false
		return
	}
	d.windows = without(d.windows, w)
	for _, v := range append([]*Viewer{&d.standIn}, d.viewers...) {
		v.visited = without(v.visited, w)
	}
}
