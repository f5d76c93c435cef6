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

func (c *client) readKeyboard() {
	c.end(input.Reader{EscapeIsAlt: c.outer().EscapeIsAlt(), InPaste: c.InPaste, Pasting: c.Pasting}.Read(c.Terminal, c.take))
}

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
		return !r.keys.Claims(input.KeyName(uv.Key(e))) && !claimsAsLatin(r.keys, uv.Key(e))
	case uv.PasteEvent:
		return true
	}
	return false
}

// claimsAsLatin is for a key with alt. One with ctrl has its US name already, and one with neither is text.
func claimsAsLatin(keys *keymap.Keymap, key uv.Key) bool {
	return key.Mod.Contains(uv.ModAlt) && !keys.Claims(input.KeyName(key)) && keys.Claims(input.KeyName(input.Latin(key)))
}

// asCommand gives a key that is to be a command, and not text, its place on a US keyboard,
// so that it works on any layout. A key that the user has bound as it is stays so.
func (m *model) asCommand(event input.Event) input.Event {
	key, _ := event.Event.(uv.KeyPressEvent)
	_, bound := m.keys.Lookup(input.KeyName(uv.Key(key)))
	top, frozen := m.top(), m.window.frozen[m.window.Current.Focused]
	switch {
	case m.keys.pending && !bound, claimsAsLatin(m.keys.Keymap, uv.Key(key)),
		!m.keys.pending && top != nil && !takesText(top),
		!m.keys.pending && top == nil && frozen != nil && !frozen.byMouse && !frozen.WantsCharacter():
		event.Event = uv.KeyPressEvent(input.Latin(uv.Key(key)))
	}
	return event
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
	if !c.ReadOnly {
		c.App.Mux.UseSSHAgent(c.Caller.Getenv("SSH_AUTH_SOCK"))
	}
	c.Clients.used(c)
}

func modesOf(p *mux.Pane) (modes term.Modes) {
	p.Read(func(e term.Emulator) { modes = e.Modes() })
	return modes
}
