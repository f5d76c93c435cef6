package mux

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"ragtime/mux/layout"
)

// groupLimit is the most panes that a group puts in one window.
const groupLimit = 6

// groupArea gives each pane of a full group 80 by 24, until a client shows it.
var groupArea = layout.Size{W: 3*81 - 1, H: 2 * 25}

// desk is the windows and who is looking at them. The Mux's lock guards it.
type desk struct {
	windows []*window // by number
	viewers []*Viewer // the most recently active first
	current *window   // the last one shown, where a new viewer starts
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
	if d.current == nil && len(d.windows) > 0 {
		d.current = d.windows[0]
	}
	for _, v := range slices.Backward(d.viewers) {
		if v.window() == nil && d.current != nil {
			v.show(d.current)
		}
		if w := v.window(); w != nil && v.area != (layout.Size{}) {
			w.size = v.area
		}
	}
	if len(d.viewers) > 0 {
		d.current = d.viewers[0].window()
	}
	for _, w := range d.windows {
		w.fit()
	}
}

func (d *desk) snapshots() []Window {
	list := make([]Window, len(d.windows))
	for i, w := range d.windows {
		list[i] = w.snapshot()
	}
	return list
}

func (d *desk) windowOf(p *Pane) *window {
	for _, w := range d.windows {
		if slices.Contains(w.panes, p) {
			return w
		}
	}
	return nil
}

// area is the size for a new window: that of whoever is likely to look at it.
func (d *desk) area(fallback layout.Size) layout.Size {
	if len(d.viewers) > 0 {
		return cmp.Or(d.viewers[0].area, fallback)
	}
	return fallback
}

func (d *desk) groupWindow(group string) *window {
	for _, w := range d.windows {
		if group != "" && w.group == group && len(w.panes) < groupLimit {
			return w
		}
	}
	return nil
}

// sizeFor foresees a new pane's size, so that its program starts with the right one.
func (d *desk) sizeFor(place Placement) (layout.Size, error) {
	const newcomer = "new"
	root, area := layout.Leaf(newcomer), d.area(defaultArea)
	if w := d.windowOf(place.Beside); w != nil {
		root, area = w.root.Clone(), w.size
		root.Split(place.Beside.id, newcomer, place.Axis)
		if !root.Fits(area) {
			return layout.Size{}, errors.New("there is no room for another pane; close one, or open a new window")
		}
	} else if w := d.groupWindow(place.Group); w != nil {
		root, area = layout.Tiled.Build(append(w.root.Panes(), newcomer)), w.size
	} else if place.Size != (layout.Size{}) {
		return place.Size, nil
	} else if place.Group != "" {
		area = d.area(groupArea)
	}
	content := root.Arrange(area)[slices.Index(root.Panes(), newcomer)].Rect.Content()
	return layout.Size{W: content.W, H: content.H}, nil
}

// place puts a pane in a window. It succeeds old, which may be nil, unless it
// was asked to go beside another.
func (d *desk) place(p, old *Pane, place Placement, size layout.Size) {
	if w := d.windowOf(place.Beside); w != nil {
		w.root.Split(place.Beside.id, p.id, place.Axis)
		w.panes, w.zoomed = append(w.panes, p), false
	} else if w := d.windowOf(old); w != nil {
		w.root.Replace(old.id, p.id)
		w.panes[slices.Index(w.panes, old)] = p
		if len(w.panes) == 1 && place.Size != (layout.Size{}) {
			w.size = layout.Size{W: size.W, H: size.H + 1}
		}
	} else if w := d.groupWindow(place.Group); w != nil {
		w.root, w.panes, w.zoomed = layout.Tiled.Build(append(w.root.Panes(), p.id)), append(w.panes, p), false
	} else {
		d.addWindow(&window{group: place.Group, size: layout.Size{W: size.W, H: size.H + 1}, root: layout.Leaf(p.id), panes: []*Pane{p}})
	}
	if old != nil {
		d.unplace(old)
	}
	if place.Viewer != nil {
		w := d.windowOf(p)
		w.focus(p)
		place.Viewer.show(w)
	}
}

// addWindow gives a window the lowest free number.
func (d *desk) addWindow(w *window) {
	i := 0
	for i < len(d.windows) && d.windows[i].number == i+1 {
		i++
	}
	w.number = i + 1
	d.windows = slices.Insert(d.windows, i, w)
}

// unplace closes a pane: it leaves its window for good.
func (d *desk) unplace(p *Pane) {
	p.mu.Lock()
	p.info.Closed = true
	if p.info.State == Waiting {
		p.info.State, p.info.Ended = Ended, time.Now()
	}
	ended := p.info.State == Ended
	p.mu.Unlock()
	if ended {
		p.screen.release()
	}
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
	for _, v := range d.viewers {
		v.visited = without(v.visited, w)
	}
	if d.current == w {
		d.current = nil
	}
}
