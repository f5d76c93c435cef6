package mux

import (
	"cmp"
	"slices"

	"ragtime/mux/layout"
	"ragtime/term"
)

// Window is a snapshot of a window.
type Window struct {
	// Number starts at 1, and stays the same while the window lives.
	Number int
	// ID is never that of another window, and never changes.
	ID int
	// Workspace names a set of windows, which is what tmux calls a session. Most are in none, "".
	// Index counts them from 1 within it; in none, it is the Number.
	Workspace string
	Index     int
	// Selected is higher for the window that was selected later, and 0 if it never was.
	Selected int
	// Name is the one that the user gave, or else comes from the focused pane.
	Name string
	// Size is that of the last active viewer, so another's area may differ.
	Size   layout.Size
	Zoomed bool
	// Synced says that the user's keys go to all its panes.
	Synced bool
	// Bell and Activity say that a pane has rung, or printed, since the window was last on show.
	Bell, Activity bool
	// Last marks the window that the viewer showed before its present one.
	Last bool
	// Shown says that a client shows it.
	Shown   bool
	Focused *Pane
	Before  *Pane   // the one that had the focus before, or nil
	Panes   []*Pane // all of them, in layout order
	// Tiles place the panes on show, by shell id. Only the focused one is there if the window
	// is zoomed, or too small for them all. A group's has those on the focused pane's page.
	Tiles []layout.Tile
	// Places has a tile for each of Panes, as if all were on show.
	Places []layout.Tile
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

// Marks is tmux's signs for what has happened in a window: # or ! for activity or a bell, - for the last, Z for zoomed.
func (w Window) Marks() (marks string) {
	for i, on := range []bool{w.Activity && !w.Bell, w.Bell, w.Last, w.Zoomed} {
		if on {
			marks += "#!-Z"[i : i+1]
		}
	}
	return marks
}

// After returns the pane that is step places after p in the layout, round the ends.
func (w Window) After(p *Pane, step int) *Pane {
	n := len(w.Panes)
	return w.Panes[((slices.Index(w.Panes, p)+step)%n+n)%n]
}

// window is guarded by the Mux's lock. It always has a pane.
type window struct {
	id, number      int
	workspace       string
	index, selected int
	synced          bool
	name            string
	group           string // see Placement.Group
	size            layout.Size
	root            *layout.Node
	panes           []*Pane // the most recently focused first
	zoomed          bool
	preset          layout.Preset // the last one applied
}

func (w *window) focused() *Pane { return w.panes[0] }

func (w *window) focus(p *Pane) {
	if p != w.focused() {
		w.panes = append([]*Pane{p}, without(w.panes, p)...)
		w.zoomed = false
	}
}

func (w *window) tiles() []layout.Tile {
	page := w.pageOf(w.focused().id)
	if w.zoomed || !page.Fits(w.size) {
		page = layout.Leaf(w.focused().id)
	}
	return page.Arrange(w.size)
}

// places has a tile for each pane, as if its page were on show.
func (w *window) places() (tiles []layout.Tile) {
	for _, page := range w.pages() {
		tiles = append(tiles, page.Arrange(w.size)...)
	}
	return tiles
}

func (w *window) title() string {
	return cmp.Or(w.name, term.SafeLine(w.group), w.focused().Info().Label())
}

func (w *window) pane(id string) *Pane { return Window{Panes: w.panes}.Pane(id) }

// indexIn is the window's index in a workspace, or 0 if it is in another. Every window has one in "".
func (w *window) indexIn(workspace string) int {
	switch workspace {
	case "":
		return w.number
	case w.workspace:
		return w.index
	}
	return 0
}

// replace puts p in the place of old.
func (w *window) replace(old, p *Pane) {
	w.root.Replace(old.id, p.id)
	w.panes[slices.Index(w.panes, old)] = p
}

// fit gives each pane on show the size of its tile, and so too those on a group's other pages.
func (w *window) fit() {
	tiles := w.tiles()
	if w.group != "" && !w.zoomed && w.pageOf(w.focused().id).Fits(w.size) {
		tiles = w.places()
	}
	for _, tile := range tiles {
		content := tile.Rect.Content()
		w.pane(tile.Pane).Resize(content.W, content.H)
	}
}

func (w *window) apply(preset layout.Preset) {
	w.leaveGroup()
	w.root, w.preset, w.zoomed = preset.Build(w.root.Panes()), preset, false
}

func (w *window) snapshot() Window {
	focused := w.focused()
	snapshot := Window{
		Number: w.number, Name: w.title(),
		ID: w.id, Workspace: w.workspace, Index: w.indexIn(w.workspace), Selected: w.selected, Synced: w.synced,
		Shown: !focused.marks.hidden.Load(),
		Size:  w.size, Zoomed: w.zoomed, Focused: focused, Tiles: w.tiles(),
	}
	if len(w.panes) > 1 {
		snapshot.Before = w.panes[1]
	}
	if snapshot.Places = snapshot.Tiles; len(snapshot.Tiles) < len(w.panes) {
		snapshot.Places = w.places()
	}
	for _, id := range w.root.Panes() {
		p := w.pane(id)
		snapshot.Panes = append(snapshot.Panes, p)
		snapshot.Bell, snapshot.Activity = snapshot.Bell || p.marks.bell.Load(), snapshot.Activity || p.marks.activity.Load()
	}
	return snapshot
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
