package tui

import (
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"ragtime/mux"
	"ragtime/term"
	"ragtime/term/input"
	"ragtime/tui/keymap"
)

// route says that every key but those of the keymap belongs to a pane.
type route struct {
	pane *mux.Pane
	keys *keymap.Keymap
}

func (c *client) readKeyboard() { c.end(input.Read(c.Terminal, c.take)) }

// take handles the events of one read. A run of keys for a pane becomes one write.
func (c *client) take(events []input.Event) {
	undrawn, at := false, time.Now()
	for len(events) > 0 && c.ctx.Err() == nil {
		if n := c.typeDirectly(events); n > 0 {
			events = events[n:]
			continue
		}
		event := events[0]
		events = events[1:]
		undrawn = len(events) > 0
		c.send(act{do: func(m *model) { m.input(event, at) }, more: undrawn})
		c.awaitCommands()
	}
	if undrawn {
		c.do(func(*model) {})
	}
}

// typeDirectly sends the leading events that need no model to the pane, and counts them.
func (c *client) typeDirectly(events []input.Event) int {
	r := c.route.Load()
	if r == nil || r.pane != c.viewer.Focused() {
		return 0
	}
	n := 0
	for n < len(events) && r.takes(events[n]) {
		n++
	}
	if n == 0 {
		return 0
	}
	c.markActive()
	if err := c.typeInto(r.pane, events[:n]...); err != nil {
		c.do(func(m *model) { m.Fail(err) })
	}
	return n
}

func (r *route) takes(event input.Event) bool {
	switch e := event.Event.(type) {
	case uv.KeyPressEvent:
		return !r.keys.Claims(input.KeyName(uv.Key(e)))
	case uv.PasteEvent:
		return true
	}
	return false
}

// typeInto encodes keys and pastes as the pane's program asked.
func (c *client) typeInto(p *mux.Pane, events ...input.Event) error {
	modes := modesOf(p)
	var typed []byte
	for _, event := range events {
		typed = append(typed, input.Encode(event, modes)...)
	}
	if len(typed) == 0 {
		return nil
	}
	c.screen.ExpectEcho(p)
	return p.Type(typed)
}

// markActive makes this the client that sets the size, and that a command in a pane acts on.
func (c *client) markActive() {
	c.viewer.MarkActive()
	c.Clients.used(c)
}

func modesOf(p *mux.Pane) (modes term.Modes) {
	p.Read(func(e term.Emulator) { modes = e.Modes() })
	return modes
}
