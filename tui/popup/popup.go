// Package popup shows a pane in a box over the rest.
package popup

import (
	"cmp"
	"context"
	"image"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term"
	"ragtime/term/input"
	"ragtime/tui/theme"
	"ragtime/tui/view"
)

// margin is the frame's share of each side.
var margin = image.Pt(2, 1)

// Box is a popup's frame.
type Box struct {
	Title         string
	Width, Height layout.Length
}

// Inside is the size of the pane, on a screen with this much room.
func (b Box) Inside(room image.Point) layout.Size {
	const least = 2
	return layout.Size{
		W: max(min(b.Width.Of(room.X), room.X)-2*margin.X, least),
		H: max(min(b.Height.Of(room.Y), room.Y)-2*margin.Y, least),
	}
}

type popup struct {
	host   view.Host
	pane   *mux.Pane
	box    Box
	inside image.Rectangle
	closed func()
	waits  bool // for the pane's end
}

// Ended says that a popup's command has.
type Ended struct{}

// Show opens a popup on a floating pane. closed is called when it goes, and must end the pane.
func Show(host view.Host, pane *mux.Pane, box Box, closed func()) {
	host.Push(&popup{host: host, pane: pane, box: box, closed: closed})
}

// Is reports whether a view is a popup.
func Is(v view.View) bool {
	_, is := v.(*popup)
	return is
}

func (*popup) Placement() view.Placement { return view.Popup }
func (p *popup) Closed()                 { p.closed() }

// Cursor claims every key, the prefix too. The host then puts the cursor where the pane has it.
func (*popup) Cursor() (x, y int, ok bool) { return -1, -1, true }

func (p *popup) Framed() (*mux.Pane, image.Rectangle, bool) { return p.pane, p.inside, true }

func (p *popup) Hints() []view.Hint {
	if p.pane.Info().State == mux.Running {
		return []view.Hint{{Key: "popup", Does: "has all keys until it exits"}}
	}
	return []view.Hint{{Key: "any key", Does: "close"}}
}

func (p *popup) Update(msg tea.Msg) tea.Cmd {
	info := p.pane.Info()
	if _, pressed := msg.(tea.KeyPressMsg); info.Closed || pressed && info.State != mux.Running {
		p.host.Close(p)
	} else if typed := p.encode(msg); len(typed) > 0 && info.State == mux.Running {
		p.host.Fail(p.pane.Type(typed))
	}
	if p.waits { // even a command that ended at once is waited for, so that the view below hears of it
		return nil
	}
	p.waits = true
	return func() tea.Msg {
		_, _ = p.pane.Wait(context.Background()) // the pane ends with the popup, if not before
		return Ended{}
	}
}

func (p *popup) encode(msg tea.Msg) []byte {
	var modes term.Modes
	p.pane.Read(func(e term.Emulator) { modes = e.Modes() })
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return input.EncodeKey(uv.Key(msg), modes)
	case tea.PasteMsg:
		return input.EncodePaste(msg.Content, modes)
	case tea.MouseWheelMsg:
		return p.point(uv.MouseWheelEvent(msg), modes)
	case tea.MouseClickMsg: // a view hears of no release
		return append(p.point(uv.MouseClickEvent(msg), modes), p.point(uv.MouseReleaseEvent(msg), modes)...)
	}
	return nil
}

func (p *popup) point(e uv.MouseEvent, modes term.Modes) []byte {
	at := image.Pt(e.Mouse().X, e.Mouse().Y)
	if !at.In(p.inside) {
		return nil
	}
	return input.EncodeMouse(e, at.X-margin.X, at.Y-margin.Y, modes)
}

func (p *popup) Render(width, height int) string {
	size := p.box.Inside(image.Pt(width, height))
	p.pane.Resize(size.W, size.H)
	p.inside = image.Rect(0, 0, size.W, size.H).Add(margin)
	frame := p.host.Theme().Frame(cmp.Or(p.box.Title, p.pane.Info().Label()), make([]theme.Line, size.H), size.W+2*margin.X)
	return theme.Render(theme.Clip(frame, width, height))
}
