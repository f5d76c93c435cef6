package mux

import (
	"cmp"
	"fmt"
	"slices"

	"ragtime/mux/layout"
)

// groupLimit is the most panes that a group puts in one window.
const groupLimit = 6

// groupArea gives each pane of a full group 80 by 24, until a client shows it.
var groupArea = layout.Size{W: 3*81 - 1, H: 2 * 25}

// Placement says where a new pane goes. By default it gets a window of its
// own, and takes nobody's focus.
type Placement struct {
	// Beside is the pane to split, as Cut says.
	Beside *Pane
	Cut    layout.Cut
	// Group names a window whose panes are tiled, such as a team's. Past six
	// panes, the group goes on in another window. See window.pages for one that is small.
	Group string
	// Window describes the pane's own window, if it gets one.
	Window WindowSpec
	// Floating puts a Temporary pane in no window. Whoever shows it resizes and kills it.
	Floating bool
	// Size is that of a pane with its own window, until a client shows it.
	Size layout.Size
	// Viewer, if set, shows the new pane and focuses it.
	Viewer *Viewer

	instead *Pane // see Respawn
}

// WindowSpec describes a new window. See Window for the fields.
type WindowSpec struct {
	Name, Workspace string
	// Index is by default the lowest that is free.
	Index int
}

func (d *desk) groupWindow(group string) *window {
	return d.find(func(w *window) bool { return group != "" && w.group == group && len(w.panes) < groupLimit })
}

// sizeFor foresees a new pane's size, so that its program starts with the right one.
func (d *desk) sizeFor(place Placement) (layout.Size, error) {
	const newcomer = "new"
	if _, err := cleanLabel(place.Window.Name); err != nil {
		return layout.Size{}, err
	}
	root, area := layout.Leaf(newcomer), d.area(defaultArea)
	if w := d.windowOf(place.Beside); w != nil {
		root, area = w.pageOf(place.Beside.id).Clone(), w.size
		if root.Split(area, place.Beside.id, newcomer, place.Cut); !root.Fits(area) {
			return layout.Size{}, errNoRoom
		}
	} else if place.instead != nil {
		return place.instead.screen.currentSize(), nil
	} else if w := d.groupWindow(place.Group); w != nil {
		pages := layout.Tiled.Build(append(w.root.Panes(), newcomer)).Pages(w.size, usable)
		root, area = pages[len(pages)-1], w.size
	} else if d.indexTaken(place.Window.Workspace, place.Window.Index) {
		return layout.Size{}, fmt.Errorf("window %d exists already", place.Window.Index)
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
	if place.Floating {
		return
	}
	area, former := layout.Size{W: size.W, H: size.H + 1}, cmp.Or(place.instead, old)
	if w := d.windowOf(place.Beside); w != nil {
		d.keepPage(w, place.Beside)
		w.root.Split(w.size, place.Beside.id, p.id, place.Cut)
		w.panes, w.zoomed = append(w.panes, p), false
	} else if w := d.windowOf(former); w != nil {
		if w.replace(former, p); len(w.panes) == 1 && place.Size != (layout.Size{}) {
			w.size = area
		}
	} else if w := d.groupWindow(place.Group); w != nil {
		w.root, w.panes, w.zoomed = layout.Tiled.Build(append(w.root.Panes(), p.id)), append(w.panes, p), false
	} else {
		d.addWindow(p, area, place.Window).group = place.Group
	}
	for _, gone := range without([]*Pane{old, place.instead}, nil) {
		d.unplace(gone)
	}
	if place.Viewer != nil {
		w := d.windowOf(p)
		w.focus(p)
		place.Viewer.show(w)
	}
}

func (d *desk) indexTaken(workspace string, index int) bool {
	return d.find(func(w *window) bool { return w.indexIn(workspace) == index && index > 0 }) != nil
}

func (d *desk) freeIndex(workspace string, wanted int) int {
	if wanted > 0 && !d.indexTaken(workspace, wanted) {
		return wanted
	}
	var taken []int
	for _, w := range d.windows {
		taken = append(taken, w.indexIn(workspace))
	}
	slices.Sort(taken)
	free := 1
	for _, index := range taken {
		if index == free {
			free++
		}
	}
	return free
}

// addWindow gives a pane a window, by default with the lowest free number.
func (d *desk) addWindow(p *Pane, size layout.Size, spec WindowSpec) *window {
	d.lastWindowID++
	w := &window{id: d.lastWindowID, workspace: spec.Workspace, size: size, root: layout.Leaf(p.id), panes: []*Pane{p}}
	w.name, _ = cleanLabel(spec.Name) // sizeFor has checked it
	if w.number = d.freeIndex(spec.Workspace, spec.Index); spec.Workspace != "" {
		w.index, w.number = w.number, d.freeIndex("", 0)
	}
	d.windows = append(d.windows, w)
	d.sortWindows()
	return w
}
