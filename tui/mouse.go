package tui

import (
	"bytes"
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
	"ragtime/term/input"
	"ragtime/tui/view"
)

const (
	wheelLines      = 3
	doubleClickTime = 400 * time.Millisecond
)

// pointer is the state of the mouse between its events.
type pointer struct {
	// grab takes every event from a press until the release, wherever the pointer goes.
	grab      func(uv.MouseEvent)
	pressed   image.Point
	pressedAt time.Time
	clicks    int // 2 for a double click
}

func cellOf(e uv.MouseEvent) image.Point { return image.Pt(e.Mouse().X, e.Mouse().Y) }

func (m *model) mouse(e uv.MouseEvent, at time.Time) {
	switch e := e.(type) {
	case uv.MouseClickEvent:
		m.wake()
		m.keys.forget()
		m.pointer.count(cellOf(e), at)
		m.pointer.grab = nil
		m.point(e)
	case uv.MouseWheelEvent:
		m.wake()
		m.point(e)
	default:
		m.unchanged = true
		if grab := m.pointer.grab; grab != nil {
			if _, released := e.(uv.MouseReleaseEvent); released {
				m.pointer.grab = nil
			}
			grab(e)
		} else if p := m.window.Current.Focused; p != nil && m.top() == nil && cellOf(e).In(m.window.content(p)) {
			m.passMouse(p, e)
		}
	}
}

func (p *pointer) count(cell image.Point, at time.Time) {
	if cell != p.pressed || at.Sub(p.pressedAt) > doubleClickTime {
		p.clicks = 0
	}
	p.pressed, p.pressedAt, p.clicks = cell, at, p.clicks+1
}

// point gives a press or a turn of the wheel to what is under it.
func (m *model) point(e uv.MouseEvent) {
	at := cellOf(e)
	_, click := e.(uv.MouseClickEvent)
	if !m.config.Mouse {
		// The terminal reports only because the focused pane asked.
		if p := m.window.Current.Focused; p != nil && m.top() == nil && at.In(m.window.content(p)) {
			m.pointInPane(p, e)
		}
		return
	}
	top := m.top()
	modal := top != nil && (top.Placement() == view.Popup || top.Placement() == view.Line)
	for _, s := range slices.Backward(m.shown) {
		if at.In(s.rect) && (!modal || s.view == top) {
			m.pointInView(s, e)
			return
		}
	}
	switch {
	case modal:
		// A stray click must not throw away what has been typed.
		if click && !takesText(top) {
			m.Close(top)
		}
	case at.Y >= m.body().Max.Y:
		if words := m.views.CommandAt(at.X, at.Y < m.size.Y-1); words != nil && click {
			m.closeViews()
			m.Fail(m.Run(words...))
		}
	default:
		m.pointInWindow(e, click)
	}
}

func (m *model) pointInView(s shown, e uv.MouseEvent) {
	mouse := e.Mouse()
	mouse.X, mouse.Y = mouse.X-s.rect.Min.X, mouse.Y-s.rect.Min.Y
	if _, click := e.(uv.MouseClickEvent); click {
		m.later(s.view.Update(tea.MouseClickMsg(mouse)))
	} else {
		m.later(s.view.Update(tea.MouseWheelMsg(mouse)))
	}
}

func (m *model) pointInWindow(e uv.MouseEvent, click bool) {
	w, at := &m.window, cellOf(e)
	p := w.paneAt(at)
	if click {
		m.closeViews()
		local := at.Sub(w.area.Min)
		if edge, ok := layout.EdgeAt(w.Current.Tiles, local.X, local.Y); ok {
			m.pointer.grab = func(e uv.MouseEvent) {
				to := cellOf(e).Sub(w.area.Min)
				m.client.App.Mux.Drag(edge, to.X, to.Y)
			}
		}
		if p != nil && p != w.Current.Focused {
			m.Fail(m.client.viewer.Show(p))
		}
	}
	if p != nil && at.In(w.content(p)) {
		m.pointInPane(p, e)
	}
}

func (m *model) pointInPane(p *mux.Pane, e uv.MouseEvent) {
	modes, frozen := modesOf(p), m.window.frozen[p] != nil
	lines := wheelLines * view.Wheel(tea.MouseWheelMsg(e.Mouse()))
	_, click := e.(uv.MouseClickEvent)
	switch {
	case !frozen && modes.Mouse != term.MouseOff && p.Info().State == mux.Running:
		m.passMouse(p, e)
		if click {
			m.pointer.grab = func(e uv.MouseEvent) { m.passMouse(p, e) }
		}
	case click && e.Mouse().Button == uv.MouseLeft:
		m.startSelecting(p, cellOf(e))
	case click && e.Mouse().Button == uv.MouseMiddle:
		m.pastePrimary()
	case lines == 0:
	case !frozen && modes.AltScreen && modes.AltScroll:
		arrow := uv.Key{Code: uv.KeyDown}
		if lines < 0 {
			arrow.Code = uv.KeyUp
		}
		report(p, bytes.Repeat(input.EncodeKey(arrow, modes), wheelLines))
	case frozen || lines < 0:
		m.freezeByMouse(p).Scroll(lines)
		m.thawIfDone(p)
	}
}

// passMouse reports an event to the pane's program, at the nearest of its cells.
func (m *model) passMouse(p *mux.Pane, e uv.MouseEvent) {
	if m.window.frozen[p] != nil {
		return
	}
	content := m.window.content(p)
	at := cellOf(e).Sub(content.Min)
	m.client.screen.ExpectEcho(p)
	report(p, input.EncodeMouse(e, min(at.X, content.Dx()-1), min(at.Y, content.Dy()-1), modesOf(p)))
}
