package tui

import (
	"image"
	"slices"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/mux"
	"ragtime/term/input"
	"ragtime/tui/copymode"
	"ragtime/tui/dialog"
	"ragtime/tui/view"
)

// dragScrollTime is how often a selection that is held past a pane's edge scrolls.
const dragScrollTime = 50 * time.Millisecond

func copyHints(mode *frozenPane) []view.Hint {
	switch {
	case mode.byMouse:
		return []view.Hint{{Key: "esc", Does: "back to the end"}, {Key: "pgup pgdown", Does: "scroll"}}
	case mode.Emacs:
		return []view.Hint{{Key: "q", Does: "leave"}, {Key: "ctrl-space", Does: "select"}, {Key: "alt-w", Does: "copy"}, {Key: "ctrl-r ctrl-s", Does: "search"}}
	case mode.Selecting():
		return []view.Hint{{Key: "y", Does: "copy"}, {Key: "esc", Does: "deselect"}, {Key: "o", Does: "other end"}, {Key: "q", Does: "leave"}}
	}
	return []view.Hint{
		{Key: "q", Does: "leave"}, {Key: "v", Does: "select"}, {Key: "? /", Does: "search"}, {Key: "n N", Does: "next"},
		{Key: "V", Does: "lines"}, {Key: "ctrl-v", Does: "block"}, {Key: "g G", Does: "top, end"},
	}
}

func (m *model) copyKey(p *mux.Pane, event input.Event) {
	key, _ := event.Event.(uv.KeyPressEvent)
	mode, name := m.window.frozen[p], input.KeyName(uv.Key(key))
	// Whoever only turned the wheel has not asked for a mode, and types to the program.
	if mode.byMouse && !slices.Contains([]string{"pgup", "pgdown", "esc"}, name) {
		m.window.thaw(p)
		m.typeInWindow(p, event)
		return
	}
	switch mode.Key(name) {
	case copymode.Stay:
		m.thawIfDone(p)
	case copymode.Copy:
		m.copySelection(mode)
		m.window.thaw(p)
	case copymode.Leave:
		m.window.thaw(p)
	case copymode.AskForward:
		m.askSearch(mode, "Search down", false)
	case copymode.AskBackward:
		m.askSearch(mode, "Search up", true)
	}
}

func (m *model) askSearch(mode *frozenPane, label string, backward bool) {
	search := mode.StartSearch(backward)
	dialog.LivePrompt(m, label, search.Preview, func(query string) {
		if !search.Finish(query) {
			m.Flash("Not found: " + query)
		}
	})
}

func (m *model) copySelection(mode *frozenPane) {
	if text := mode.Selection(); text != "" {
		m.setClipboard(copied{text: text, byUser: true})
	}
	mode.Deselect()
}

func (m *model) freezeByMouse(p *mux.Pane) *frozenPane {
	if m.window.frozen[p] == nil {
		m.window.freeze(p).byMouse = true
	}
	return m.window.frozen[p]
}

// thawIfDone ends a copy mode that the mouse began, once it shows no more than the live screen would.
func (m *model) thawIfDone(p *mux.Pane) {
	mode := m.window.frozen[p]
	if back, _ := mode.Position(); mode.byMouse && back == 0 && !mode.Selecting() {
		m.window.thaw(p)
	}
}

// startSelecting follows a press. A drag selects, and so do two and three clicks; letting go copies.
func (m *model) startSelecting(p *mux.Pane, pressed image.Point) {
	inPane := func(at image.Point) image.Point { return at.Sub(m.window.content(p).Min) }
	// Freezing at the press holds the text still under the pointer.
	mode := m.freezeByMouse(p)
	mode.Deselect()
	mode.PointAt(inPane(pressed))
	if m.pointer.clicks == 2 {
		mode.SelectWord()
	} else if m.pointer.clicks > 2 {
		mode.SelectLine()
	}
	drag := &selectionDrag{pane: p, mode: mode}
	m.pointer.grab = func(e uv.MouseEvent) {
		if m.window.frozen[p] != mode {
			return
		}
		m.unchanged = false
		if _, released := e.(uv.MouseReleaseEvent); released {
			drag.released = true
			m.copySelection(mode)
			m.thawIfDone(p)
		} else if cellOf(e) != pressed || mode.Selecting() && m.pointer.clicks == 1 {
			if !mode.Selecting() {
				mode.Select()
			}
			drag.at = inPane(cellOf(e))
			drag.follow(m)
		}
	}
}

// selectionDrag is a selection that the mouse is still making.
type selectionDrag struct {
	pane              *mux.Pane
	mode              *frozenPane
	at                image.Point // the pointer, from the pane's corner
	released, ticking bool
}

// follow takes the selection to the pointer. A terminal says nothing of a pointer that is held still,
// so while that scrolls the pane, a timer does it again.
func (d *selectionDrag) follow(m *model) {
	before, _ := d.mode.Position()
	d.mode.PointAt(d.at)
	if after, _ := d.mode.Position(); after == before || d.ticking {
		return
	}
	d.ticking = true
	m.Background(func() func() {
		time.Sleep(dragScrollTime)
		return func() {
			if d.ticking = false; !d.released && m.window.frozen[d.pane] == d.mode {
				d.follow(m)
			}
		}
	})
}
