package mux

import (
	"cmp"
	"slices"

	"ragtime/mux/layout"
)

// usable is the least tile, title row included, in which an agent's screen can be read.
var usable = layout.Size{W: 60, H: 16}

// pages lays a window out a screen at a time. Only a group's has more than one, and only where it is too small for all its panes.
func (w *window) pages() []*layout.Node {
	if w.group == "" {
		return []*layout.Node{w.root}
	}
	return w.root.Pages(w.size, usable)
}

// pageOf is the page that has the pane with this id.
func (w *window) pageOf(id string) *layout.Node {
	pages := w.pages()
	if len(pages) == 1 {
		return pages[0]
	}
	return pages[slices.IndexFunc(pages, func(page *layout.Node) bool { return slices.Contains(page.Panes(), id) })]
}

// neighbours are the panes beside p. Past the edge of a page, that is the next in order.
func (w *window) neighbours(p *Pane, direction layout.Direction) []string {
	page := w.pageOf(p.id)
	beside := page.Neighbours(w.size, p.id, direction)
	if page == w.root {
		return beside
	}
	order := w.root.Panes()
	if direction == layout.Left || direction == layout.Up {
		slices.Reverse(order)
	}
	at := slices.Index(order, p.id)
	if beside = slices.DeleteFunc(beside, func(id string) bool { return slices.Index(order, id) <= at }); len(beside) > 0 {
		return beside
	}
	return []string{order[(at+1)%len(order)]}
}

// leaveGroup makes a window an ordinary one, whose layout is the user's.
func (w *window) leaveGroup() {
	if w.group != "" {
		w.name, w.group = cmp.Or(w.name, w.title()), ""
	}
}

// keepPage is leaveGroup for a change to the page that p is on. The other pages get windows of their own.
func (d *desk) keepPage(w *window, p *Pane) {
	for _, page := range w.pages() {
		ids := page.Panes()
		if slices.Contains(ids, p.id) {
			w.root = page
			continue
		}
		other := d.addWindow(w.pane(ids[0]), w.size, WindowSpec{Name: w.name, Workspace: w.workspace})
		other.root, other.group = page, w.group
		for _, id := range ids[1:] {
			other.panes = append(other.panes, w.pane(id))
		}
		w.panes = slices.DeleteFunc(w.panes, func(p *Pane) bool { return slices.Contains(ids, p.id) })
	}
	w.leaveGroup()
}
