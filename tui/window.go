package tui

import (
	"image"
	"maps"
	"slices"

	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
	"ragtime/term/input"
	"ragtime/tui/copymode"
)

// window is the mux's window on show, as this client has it.
type window struct {
	Windows []mux.Window
	Current mux.Window

	client *client
	area   image.Rectangle // of the screen
	// watched is the panes on show, and how to stop following their output.
	watched map[*mux.Pane]func()
	// inViews is the panes that views showed when they were last drawn.
	inViews []*mux.Pane
	// frozen is the panes in copy mode. Other clients see them live.
	frozen map[*mux.Pane]*frozenPane
	// told is the pane that was last told that it has the focus.
	told *mux.Pane
}

type frozenPane struct {
	*copymode.Mode
	// byMouse modes end by themselves on coming back to the live screen, or when the user types.
	byMouse bool
}

func newWindow(c *client) window {
	return window{client: c, watched: map[*mux.Pane]func(){}, frozen: map[*mux.Pane]*frozenPane{}}
}

// follow gives the mux the room that there is, and reads back the layout.
func (w *window) follow(area image.Rectangle) {
	if area.Size() != w.area.Size() {
		w.client.viewer.SetArea(layout.Size{W: area.Dx(), H: area.Dy()})
	}
	w.area = area
	w.Windows, w.Current = w.client.viewer.Windows()
	w.watch()
	for _, p := range w.panes() {
		if mode := w.frozen[p]; mode != nil {
			mode.Resize(w.content(p).Size())
		}
	}
	maps.DeleteFunc(w.frozen, func(p *mux.Pane, _ *frozenPane) bool { return p.Info().Closed })
}

// watch follows the output of the panes on show, and of no others.
func (w *window) watch() {
	onShow := append(w.panes(), w.inViews...)
	for p, cancel := range w.watched {
		if !slices.Contains(onShow, p) {
			cancel()
			delete(w.watched, p)
		}
	}
	for _, p := range onShow {
		if w.watched[p] == nil {
			w.watched[p] = p.WatchOutput(func(p *mux.Pane) { w.client.screen.Damaged(p) })
		}
	}
}

func (w *window) close() {
	w.tellFocus(nil)
	for _, cancel := range w.watched {
		cancel()
	}
}

// panes lists those on show.
func (w *window) panes() []*mux.Pane {
	panes := make([]*mux.Pane, len(w.Current.Tiles))
	for i, tile := range w.Current.Tiles {
		panes[i] = w.Current.Pane(tile.Pane)
	}
	return panes
}

// place is a rectangle of the window on the screen. Another client's size may take it past the area.
func (w *window) place(r layout.Rect) image.Rectangle {
	return image.Rect(r.X, r.Y, r.X+r.W, r.Y+r.H).Add(w.area.Min)
}

// content is the visible part of a pane's terminal.
func (w *window) content(p *mux.Pane) image.Rectangle {
	for _, tile := range w.Current.Tiles {
		if tile.Pane == p.ID() {
			return w.place(tile.Rect.Content()).Intersect(w.area)
		}
	}
	return image.Rectangle{}
}

// paneAt finds the pane whose terminal or title row has this cell of the screen.
func (w *window) paneAt(at image.Point) *mux.Pane {
	for _, tile := range w.Current.Tiles {
		if at.In(w.place(tile.Rect).Intersect(w.area)) {
			return w.Current.Pane(tile.Pane)
		}
	}
	return nil
}

// freeze puts a pane in copy mode, if it is not.
func (w *window) freeze(p *mux.Pane) *frozenPane {
	if w.frozen[p] == nil {
		var snapshot *term.Snapshot
		p.Read(func(e term.Emulator) { snapshot = e.Snapshot() })
		w.frozen[p] = &frozenPane{Mode: copymode.New(snapshot)}
		w.frozen[p].Emacs = w.client.App.Config.Get().CopyKeys == "emacs"
		w.frozen[p].Resize(w.content(p).Size())
	}
	w.frozen[p].byMouse = false
	return w.frozen[p]
}

func (w *window) thaw(p *mux.Pane) { delete(w.frozen, p) }

// tellFocus reports a change of focus to the programs that asked. Nil means that no pane has it.
func (w *window) tellFocus(p *mux.Pane) {
	if p == w.told {
		return
	}
	for _, pane := range []*mux.Pane{w.told, p} {
		if pane != nil {
			report(pane, input.EncodeFocus(pane == p, modesOf(pane)))
		}
	}
	w.told = p
}

// report sends what is not typing. A program that has ended has no need of it.
func report(p *mux.Pane, sequence []byte) {
	if len(sequence) > 0 {
		_, _ = p.Write(sequence)
	}
}
