package mux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"ragtime/mux/layout"
)

// MaxWindow is the highest number that a window can be given.
const MaxWindow = 9999

var errNoRoom = errors.New("there is no room for another pane; close one, or open a new window")

// editPair changes the windows that two panes are in, which may be the same.
func (m *Mux) editPair(a, b *Pane, change func(wa, wb *window) error) (err error) {
	closed := m.edit(a, func(wa *window) {
		if wb := m.windowOf(b); wb != nil {
			err = change(wa, wb)
		} else {
			err = b.closedError()
		}
	})
	return cmp.Or(closed, err)
}

// Swap has two panes trade places. Within a window the focus stays with its pane.
func (m *Mux) Swap(a, b *Pane) error {
	return m.editPair(a, b, func(wa, wb *window) error {
		if wa.zoomed, wb.zoomed = false, false; wa == wb {
			order := wa.root.Panes()
			i, j := slices.Index(order, a.id), slices.Index(order, b.id)
			order[i], order[j] = order[j], order[i]
			wa.root.Reorder(order)
		} else {
			wa.replace(a, b)
			wb.replace(b, a)
		}
		return nil
	})
}

// Rotate moves each pane of a window to the place before its own (-1) or after it (1). The focus stays in its place.
func (m *Mux) Rotate(p *Pane, step int) error {
	return m.edit(p, func(w *window) {
		order := w.root.Panes()
		place, first := slices.Index(order, w.focused().id), (len(order)-step)%len(order)
		order = slices.Concat(order[first:], order[:first])
		w.root.Reorder(order)
		w.focus(w.pane(order[place]))
	})
}

// Break gives a pane a window of its own, in the same workspace.
func (m *Mux) Break(p *Pane) (err error) {
	closed := m.edit(p, func(w *window) {
		if len(w.panes) == 1 {
			err = errors.New("the pane has its window to itself already")
			return
		}
		m.takeOut(p)
		m.addWindow(p, w.size, WindowSpec{Workspace: w.workspace})
	})
	return cmp.Or(closed, err)
}

// Join moves a pane into a part of another's place.
func (m *Mux) Join(p, beside *Pane, cut layout.Cut) error {
	return m.editPair(p, beside, func(_, to *window) error {
		if p == beside {
			return errors.New("a pane cannot go beside itself")
		}
		m.keepPage(to, beside)
		root := to.root.Clone()
		root.Remove(p.id)
		if root.Split(to.size, beside.id, p.id, cut); !root.Fits(to.size) {
			return errNoRoom
		}
		m.takeOut(p)
		to.root, to.panes, to.zoomed = root, append(to.panes, p), false
		return nil
	})
}

// MoveWindow gives a pane's window another number. A window that has that number takes the old one.
func (m *Mux) MoveWindow(p *Pane, number int) error {
	if number < 1 || number > MaxWindow {
		return fmt.Errorf("a window's number must be 1 to %d", MaxWindow)
	}
	return m.edit(p, func(w *window) {
		if other := m.find(func(o *window) bool { return o.number == number }); other != nil {
			if other.number = w.number; other.workspace == w.workspace {
				other.index, w.index = w.index, other.index
			}
		}
		w.number = number
		m.sortWindows()
	})
}

// RenameWorkspace gives another name to the workspace that a pane's window is in.
func (m *Mux) RenameWorkspace(p *Pane, name string) (err error) {
	closed := m.edit(p, func(w *window) {
		switch old := w.workspace; {
		case old == "" || name == "":
			err = errors.New("only a workspace can be renamed, and it needs a name")
		case name != old && m.find(func(o *window) bool { return o.workspace == name }) != nil:
			err = fmt.Errorf("there is a workspace %q already", name)
		default:
			for _, other := range m.windows {
				if other.workspace == old {
					other.workspace = name
				}
			}
		}
	})
	return errors.Join(closed, err)
}
