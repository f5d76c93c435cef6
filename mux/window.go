package mux

import (
	"cmp"
	"slices"
	"strings"

	"ragtime/mux/layout"
	"ragtime/term"
)

// Window is a snapshot of a window.
type Window struct {
	// Number starts at 1, and stays the same while the window lives.
	Number int
	// Name is the one that the user gave, or else comes from the focused pane.
	Name string
	// Size is that of the last active viewer, so another's area may differ.
	Size    layout.Size
	Zoomed  bool
	Focused *Pane
	Panes   []*Pane // all of them, in layout order
	// Tiles place the panes on show, by shell id. Only the focused one is there
	// if the window is zoomed, or too small for them all.
	Tiles []layout.Tile
}

// Pane returns the pane that a tile names.
func (w Window) Pane(id string) *Pane {
	for _, p := range w.Panes {
		if p.id == id {
			return p
		}
	}
	return nil
}

// window is guarded by the Mux's lock. It always has a pane.
type window struct {
	number int
	name   string
	group  string // see Placement.Group
	size   layout.Size
	root   *layout.Node
	panes  []*Pane // the most recently focused first
	zoomed bool
	preset layout.Preset // the last one applied
}

func (w *window) focused() *Pane { return w.panes[0] }

func (w *window) focus(p *Pane) {
	if p != w.focused() {
		w.panes = append([]*Pane{p}, without(w.panes, p)...)
		w.zoomed = false
	}
}

func (w *window) tiles() []layout.Tile {
	if w.zoomed || !w.root.Fits(w.size) {
		return layout.Leaf(w.focused().id).Arrange(w.size)
	}
	return w.root.Arrange(w.size)
}

func (w *window) pane(id string) *Pane { return Window{Panes: w.panes}.Pane(id) }

// fit gives each pane on show the size of its tile.
func (w *window) fit() {
	for _, tile := range w.tiles() {
		content := tile.Rect.Content()
		w.pane(tile.Pane).resize(content.W, content.H)
	}
}

func (w *window) apply(preset layout.Preset) {
	w.root, w.preset, w.zoomed = preset.Build(w.root.Panes()), preset, false
}

func (w *window) snapshot() Window {
	focused := w.focused()
	snapshot := Window{
		Number: w.number, Name: cmp.Or(w.name, term.SafeLine(w.group), focused.label()),
		Size: w.size, Zoomed: w.zoomed, Focused: focused, Tiles: w.tiles(),
	}
	for _, id := range w.root.Panes() {
		snapshot.Panes = append(snapshot.Panes, w.pane(id))
	}
	return snapshot
}

// label names a window after a pane. As in tmux, a shell that the user has not
// named goes by what runs in it.
func (p *Pane) label() string {
	name, generated := strings.CutSuffix(p.Name(), "-"+p.id)
	if info := p.Info(); generated && info.Shell {
		return cmp.Or(info.Job, name)
	}
	return name
}

// Windows lists the windows by number.
func (m *Mux) Windows() []Window {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.snapshots()
}

// WindowOf returns the window that a pane is in.
func (m *Mux) WindowOf(p *Pane) (Window, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w := m.windowOf(p); w != nil {
		return w.snapshot(), nil
	}
	return Window{}, p.closedError()
}

func without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(list, func(item T) bool { return item == unwanted })
}
