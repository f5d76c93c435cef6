package tui

import (
	"context"
	"errors"
	"image"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/mux"
	"ragtime/mux/layout"
	"ragtime/term/input"
	"ragtime/term/rescue"
	"ragtime/tui/dialog"
	"ragtime/tui/popup"
)

// These methods make a client a command.Client. Commands run off the loop, so each asks the loop.

var errNoPane = errors.New("there is no pane")

func (c *client) Viewer() *mux.Viewer { return c.viewer }
func (c *client) Env() []string       { return c.Caller.Env }
func (c *client) Detach()             { c.end(Detached) }
func (c *client) Flash(text string)   { c.do(func(m *model) { m.Flash(text) }) }
func (c *client) CloseViews()         { c.do((*model).closeViews) }
func (c *client) Redraw()             { c.do((*model).measure) }
func (c *client) ToggleSidebar()      { c.do(func(m *model) { m.sidebarHidden = !m.sidebarHidden }) }

func (c *client) Prompt(label, initial string, done func(string) error) {
	c.do(func(m *model) {
		dialog.Prompt(m, label, initial, func(answer string) { c.start(func() error { return done(answer) }) })
	})
}

func (c *client) Confirm(question string, yes func() error) {
	c.do(func(m *model) { dialog.Confirm(m, question, func() { c.start(yes) }) })
}

func (c *client) Open(name, arg string) error {
	return c.try(func(m *model) error { return m.open(name, arg) })
}

func (c *client) Popup(spec mux.Spec, title string, width, height layout.Length) (*mux.Pane, error) {
	box := popup.Box{Title: title, Width: width, Height: height}
	var room image.Point
	c.do(func(m *model) { room = m.body().Size() })
	spec.Temporary, spec.Place = true, mux.Placement{Floating: true, Size: box.Inside(room)}
	p, err := c.App.Mux.Spawn(spec)
	if err != nil {
		return nil, err
	}
	shown, closed := context.WithCancel(c.ctx)
	context.AfterFunc(shown, rescue.Func("closing a popup", func() {
		if !c.Restarting() { // the next server gives it a window
			_ = c.App.Mux.Kill(p) // nobody is left to tell
		}
	}))
	c.do(func(m *model) { popup.Show(m, p, box, closed) })
	return p, nil
}

func (c *client) CopyMode(pagesBack int) error {
	return c.try(func(m *model) error {
		p := m.window.Current.Focused
		if p == nil {
			return errNoPane
		}
		m.closeViews()
		m.window.freeze(p).Scroll(-pagesBack * m.window.content(p).Dy())
		return nil
	})
}

func (c *client) SendPrefix() error {
	prefix, err := input.ParseKey(c.App.Config.Get().Prefix)
	if err != nil {
		return err
	}
	c.do(func(m *model) { m.paneKey(input.Event{Event: uv.KeyPressEvent(prefix)}) })
	return nil
}

func (c *client) Paste() error {
	text := c.Clients.kept()
	if text == "" {
		return errors.New("nothing has been copied yet")
	}
	c.do(func(m *model) { m.paste(uv.PasteEvent{Content: text}) })
	return nil
}

// try is do for a function that can fail.
func (c *client) try(f func(*model) error) error {
	result := make(chan error, 1)
	c.do(func(m *model) { result <- f(m) })
	select {
	case err := <-result:
		return err
	default:
		return c.ctx.Err()
	}
}
