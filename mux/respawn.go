package mux

import (
	"context"
	"fmt"

	"ragtime/term/pty"
)

// Respawn ends what runs in a pane, and starts a new session in its place, with its number and its label.
// What the spec leaves out is as it was. If the command cannot start, the old pane stays on the screen.
func (m *Mux) Respawn(old *Pane, spec Spec) (*Pane, error) {
	if err := old.CheckOpen(); err != nil {
		return nil, err
	}
	info := old.Info()
	if len(spec.Argv) == 0 {
		spec.Argv = info.Command
	}
	if spec.Dir == "" {
		spec.Dir = info.Dir
	}
	if spec.Name == "" && info.Named() {
		spec.Name = info.Name
	}
	spec.ExtraEnv = append(append([]string{}, old.spec.ExtraEnv...), spec.ExtraEnv...)
	spec.Hold, spec.Close, spec.Place = info.Hold, info.Close, Placement{instead: old}
	if err := spec.check(); err != nil {
		return nil, err
	}
	old.SetEnding(true, false)
	defer old.SetEnding(info.Hold, info.Close)
	if err := pty.End(killGrace, old.tree()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*killGrace)
	defer cancel()
	if _, err := old.Wait(ctx); err != nil {
		return nil, fmt.Errorf("the process of %s would not end; is it another user's?", info.Name)
	}
	placeholder := !info.Named() && old.log.Size() == 0
	p, err := m.Spawn(spec)
	if err == nil && placeholder { // such as a cat that only held the place, of which there is nothing to read
		err = m.Forget(old)
	}
	return p, err
}

// SetEnding changes the Hold and Close that the pane was started with.
func (p *Pane) SetEnding(hold, closes bool) {
	p.editInfo(func(i *Info) { i.Hold, i.Close = hold, closes })
	p.mux.saveAfter(0)
}
