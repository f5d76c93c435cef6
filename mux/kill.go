package mux

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"ragtime/term/pty"
	"ragtime/term/rescue"
)

// ClosePanes is the quick first half of Kill, which must follow: it takes
// panes out of their windows.
func (m *Mux) ClosePanes(panes ...*Pane) {
	for _, p := range panes {
		if m.closePane(p) == Waiting {
			m.emit(Event{Kind: Exited, Pane: p})
		}
	}
}

func (m *Mux) closePane(p *Pane) (was State) {
	p.life.Lock()
	defer p.life.Unlock()
	was = p.Info().State
	m.rearrange(func() { m.unplace(p) })
	return was
}

// Kill closes panes at once, and returns when every process that they started
// has ended. They stay readable until they are forgotten.
func (m *Mux) Kill(panes ...*Pane) error {
	m.ClosePanes(panes...)
	var saving sync.WaitGroup // that they are closed must be stored by the return; how they ended can follow
	saving.Go(rescue.Func("storing the layout", m.save))
	defer saving.Wait()
	var trees []pty.Tree
	for _, p := range panes {
		trees = append(trees, p.tree())
	}
	m.killing.RLock()
	err := pty.End(killGrace, trees...)
	if m.killing.RUnlock(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*killGrace)
	defer cancel()
	for _, p := range panes {
		if _, err := p.Wait(ctx); err != nil {
			return fmt.Errorf("%s is closed, but its process %d would not end; is it another user's?", p.Name(), p.Info().PID)
		}
	}
	m.prune()
	return nil
}

// Forget drops a pane that is not running, with its log and its last screen.
func (m *Mux) Forget(p *Pane) error {
	defer m.save() // now, since its variables may be secrets
	return m.forget(p)
}

func (m *Mux) forget(p *Pane) (err error) {
	known := false
	m.rearrange(func() {
		if p.running() != nil || m.reserved[p.Name()] && !p.Info().Closed {
			err = fmt.Errorf("%s is still running; end it with `rt sh kill %[1]s`", p.Name())
		} else if known = slices.Contains(m.panes, p); known {
			m.unplace(p)
			m.panes = slices.DeleteFunc(m.panes, func(other *Pane) bool { return other == p })
		}
	})
	if known {
		p.erase()
	}
	return err
}

func (p *Pane) erase() {
	p.mux.emit(Event{Kind: Forgotten, Pane: p})
	if err := os.RemoveAll(p.dir()); err != nil {
		p.mux.options.Log.Warn("a forgotten pane's files remain", "pane", p.Name(), "error", err)
	}
}

// prune forgets the closed panes that retention no longer covers.
func (m *Mux) prune() {
	m.mu.Lock()
	closed := slices.DeleteFunc(slices.Clone(m.panes), func(p *Pane) bool {
		info := p.Info()
		return !info.Closed || info.State == Running
	})
	m.mu.Unlock()
	slices.SortFunc(closed, func(a, b *Pane) int { return b.Info().Ended.Compare(a.Info().Ended) })
	settings := m.options.Settings()
	for i, p := range closed {
		if i >= settings.KeepClosed || p.spec.Temporary || time.Since(p.Info().Ended) > settings.KeepClosedFor {
			_ = m.forget(p) // a closed pane never runs again
		}
	}
}
