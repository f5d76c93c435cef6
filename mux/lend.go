package mux

import "bytes"

// Lend notes that an agent has a hand in a pane that is otherwise the human's: a shell or a popup.
// Call it before the agent's keys go in.
func (p *Pane) Lend() {
	if info := p.Info(); !info.Lent && (info.Shell || p.spec.Temporary) {
		p.editInfo(func(i *Info) { i.Lent = true })
		p.mux.saveAfter(0)
	}
}

// Reclaim notes that the human enters a line. That makes a shell theirs again, if it is at its prompt.
func (p *Pane) Reclaim() {
	if info := p.Info(); info.Lent && info.Shell && p.Foreground().PID == info.PID {
		p.editInfo(func(i *Info) { i.Lent = false })
		p.mux.saveAfter(0)
	}
}

// TypeLent is Type for the keys of an agent.
func (p *Pane) TypeLent(keys []byte) error {
	p.Lend()
	return p.press(keys)
}

// Type is Write for the user's keys and pastes: it notes the time and obeys
// HoldInput. In a Waiting pane, Enter starts the command.
func (p *Pane) Type(keys []byte) error {
	if bytes.ContainsAny(keys, "\r\n") {
		p.Reclaim()
	}
	return p.press(keys)
}
