package delivery

import (
	"slices"
	"time"
)

// Saved is the batch that is out, for the next server. With it, a paste still gets its Enter, and mail that
// the agent has is not sent again.
type Saved struct {
	Mail   []int64
	Woken  bool
	Enters int
	Left   time.Time
	Turns  int
}

// Save gives nil if there is nothing to follow up. A hook's answer goes with its connection.
func (m *Machine) Save() *Saved {
	b := m.out
	if b == nil || b.stage == answered {
		return nil
	}
	saved := &Saved{Woken: b.stage == woken, Enters: b.enters, Left: b.left, Turns: b.turns}
	for _, mail := range b.mail {
		saved.Mail = append(saved.Mail, mail.ID)
	}
	return saved
}

// Resume follows a saved batch, once the Box has its mail again. If the agent never got it, it is lost in the usual time.
func (m *Machine) Resume(saved *Saved) {
	if saved == nil || !saved.Woken && m.Keyboard == nil {
		return
	}
	b := &Batch{stage: pasted, route: ByPaste, left: saved.Left, turns: saved.Turns, enters: saved.Enters, moved: true, releaseKeys: func() {}}
	if saved.Woken {
		b.stage, b.route = woken, ByWaking
	} else if saved.Enters > 0 {
		b.stage, b.lastEnter = entered, saved.Left
	}
	b.mail = slices.DeleteFunc(slices.Clone(m.Box.waiting), func(mail *Mail) bool { return !slices.Contains(saved.Mail, mail.ID) })
	if len(b.mail) > 0 {
		m.out = b
	}
}
