package mux

import "bytes"

// lineState is who has typed since the last line's end.
type lineState int

const (
	emptyLine lineState = iota
	humansLine
	agentsLine // even if the human has added to it
)

const ctrlC = 3

// Lend notes that an agent has a hand in a pane that is otherwise the human's: a shell or a popup.
func (p *Pane) Lend() {
	if info := p.Info(); !info.Lent && (info.Shell || p.spec.Temporary) {
		p.editInfo(func(i *Info) { i.Lent = true })
		p.mux.saveAfter(0)
	}
}

// NoteKeys says whose keys are about to go in. An agent's lend the pane. A shell is the human's again when they
// enter a line at its prompt that is all their own: an Enter alone may run what an agent has left there.
func (p *Pane) NoteKeys(keys []byte, byHuman bool) {
	if !byHuman {
		p.keys.follow(keys, agentsLine)
		p.Lend()
	} else if p.keys.follow(keys, humansLine) == humansLine {
		p.reclaim()
	}
}

// follow returns whose line the keys end first, if they end one.
func (k *keyboard) follow(keys []byte, typist lineState) (entered lineState) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(keys) > 0 && keys[0] == ctrlC && typist == humansLine { // the shell drops what it has
		keys, k.line = keys[1:], emptyLine
	}
	end := bytes.IndexAny(keys, "\r\n")
	if end != 0 && len(keys) > 0 {
		k.line = max(k.line, typist)
	}
	if end >= 0 {
		if entered, k.line = k.line, emptyLine; bytes.LastIndexAny(keys, "\r\n") < len(keys)-1 {
			k.line = typist
		}
	}
	return entered
}

func (p *Pane) reclaim() {
	if info := p.Info(); info.Lent && info.Shell && p.Foreground().PID == info.PID {
		p.editInfo(func(i *Info) { i.Lent = false })
		p.mux.saveAfter(0)
	}
}

// TypeLent is Type for the keys of an agent.
func (p *Pane) TypeLent(keys []byte) error {
	p.NoteKeys(keys, false)
	return p.press(keys)
}

// Type is Write for the user's keys and pastes: it notes the time and obeys
// HoldInput. In a Waiting pane, Enter starts the command.
func (p *Pane) Type(keys []byte) error {
	p.NoteKeys(keys, true)
	return p.press(keys)
}
