package tui

import (
	"fmt"
	"image"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"ragtime/mux"
	"ragtime/tui/copymode"
	"ragtime/tui/view"
)

func copyHints(mode *frozenPane) []view.Hint {
	if mode.Selecting() {
		return []view.Hint{{Key: "y", Does: "copy"}, {Key: "esc", Does: "deselect"}, {Key: "o", Does: "other end"}, {Key: "q", Does: "leave"}}
	}
	return []view.Hint{
		{Key: "q", Does: "leave"}, {Key: "v", Does: "select"}, {Key: "? /", Does: "search"}, {Key: "n N", Does: "next"},
		{Key: "V", Does: "lines"}, {Key: "ctrl-v", Does: "block"}, {Key: "g G", Does: "top, end"},
	}
}

func (m *model) copyKey(p *mux.Pane, name string) {
	mode := m.window.frozen[p]
	mode.byMouse = false
	switch mode.Key(name) {
	case copymode.Stay:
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
	m.Prompt(label, "", func(query string) {
		if !mode.Search(query, backward) {
			m.Flash("Not found: " + query)
		}
	})
}

func (m *model) copySelection(mode *frozenPane) {
	text := mode.Selection()
	mode.Deselect()
	if text == "" {
		return
	}
	m.setClipboard(text)
	if n := utf8.RuneCountInString(text); n == 1 {
		m.Flash("Copied 1 character")
	} else {
		m.Flash(fmt.Sprintf("Copied %d characters", n))
	}
}

// setClipboard keeps text for the paste command too, since not every terminal takes OSC 52.
func (m *model) setClipboard(text string) {
	m.client.Clients.keep(text)
	m.client.screen.Send(ansi.SetSystemClipboard(text))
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
	m.pointer.grab = func(e uv.MouseEvent) {
		if m.window.frozen[p] != mode {
			return
		}
		m.unchanged = false
		if _, released := e.(uv.MouseReleaseEvent); released {
			m.copySelection(mode)
			m.thawIfDone(p)
		} else if cellOf(e) != pressed || mode.Selecting() && m.pointer.clicks == 1 {
			if !mode.Selecting() {
				mode.Select()
			}
			mode.PointAt(inPane(cellOf(e)))
		}
	}
}
