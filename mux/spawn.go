package mux

import (
	"fmt"
	"os"
	"path/filepath"

	"ragtime/mux/layout"
	"ragtime/term"
)

// Spec describes a new pane.
type Spec struct {
	// Name defaults to <command>-<shell id>. A pane of that name that is not
	// running is closed, and the new one takes its place in the layout.
	Name string
	Argv []string // if empty, the user's shell
	Dir  string   // absolute
	// Env is the caller's environment; nil means the server's. It is never stored.
	Env []string
	// ExtraEnv holds the NAME=VALUE pairs asked for by name, which are stored.
	ExtraEnv []string
	// Hold keeps the pane in its window even if the command succeeds.
	Hold bool
	// Close closes it even if the command fails.
	Close bool
	// Temporary makes a pane, such as an editor, that is no session. It is not
	// restored, and is forgotten when it ends; its viewer goes back where it was.
	Temporary bool
	// Lent is true if an agent asks for the pane. See Lend.
	Lent  bool
	Place Placement

	dirName string // may be Dir by way of a symbolic link
}

// Spawn starts a command in a new pane. If it cannot start, nothing changes.
// When Spawn returns, the pane is stored.
func (m *Mux) Spawn(spec Spec) (*Pane, error) {
	if err := spec.check(); err != nil {
		return nil, err
	}
	spec.dirName = spec.Place.dirName()
	defaultShell := len(spec.Argv) == 0
	if defaultShell {
		spec.Argv = m.shell(spec.Env)
	}
	p, size, err := m.reserve(spec)
	if err != nil {
		return nil, err
	}
	defer m.unreserve(p)
	p.info.Shell = p.info.Shell || defaultShell
	p.life.Lock()
	defer p.life.Unlock()
	if err = p.openScreen(size); err == nil {
		err = p.start(spec.Argv, spec.Dir, spec.Env, func() { m.admit(p, spec.Place, size) })
	}
	if err != nil {
		_ = os.RemoveAll(p.dir()) // it is empty
		return nil, err
	}
	m.save()
	return p, nil
}

// EnsureWindow spawns a pane if there is no window, as for a first client.
func (m *Mux) EnsureWindow(spec Spec) error {
	m.opening.Lock()
	defer m.opening.Unlock()
	if len(m.Windows()) > 0 {
		return nil
	}
	_, err := m.Spawn(spec)
	return err
}

func (s Spec) check() error {
	if s.Name != "" {
		if err := CheckName(s.Name); err != nil {
			return err
		}
	}
	if size := s.Place.Size; size != (layout.Size{}) && (min(size.W, size.H) < 2 || max(size.W, size.H) > term.MaxSize) {
		return fmt.Errorf("a pane cannot be %dx%d; each side must be 2 to %d", size.W, size.H, term.MaxSize)
	}
	if !filepath.IsAbs(s.Dir) {
		return fmt.Errorf("cannot start in %q: a pane needs an absolute directory", s.Dir)
	}
	return checkEnv(s.ExtraEnv)
}

// reserve takes an id and a name, so that the lock is free while the process starts.
func (m *Mux) reserve(spec Spec) (*Pane, layout.Size, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	size, err := m.sizeFor(spec.Place)
	if err != nil {
		return nil, size, err
	}
	if old := m.lookup(spec.Name); m.reserved[spec.Name] || old != nil && (old.running() != nil || old.id == spec.Name) {
		return nil, size, fmt.Errorf("the name %q is taken; choose another, or end that pane with `rt sh kill %[1]s`", spec.Name)
	}
	id, err := m.nextID()
	if err != nil {
		return nil, size, fmt.Errorf("make the pane's log directory: %w", err)
	}
	if spec.Name == "" {
		spec.Name = commandName(spec.Argv) + "-" + id
	}
	m.reserved[spec.Name] = true
	p := m.newPane(id, m.serial, spec)
	if old := spec.Place.instead; old != nil {
		p.number, p.info.GivenLabel = old.number, old.Info().GivenLabel
	}
	return p, size, nil
}

func (m *Mux) unreserve(p *Pane) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.reserved, p.Name())
}

// admit makes a pane that has started known, and puts it in a window.
func (m *Mux) admit(p *Pane, place Placement, size layout.Size) {
	var old *Pane
	m.rearrange(func() {
		old = m.lookup(p.Name())
		m.panes = append(m.panes, p)
		p.screen.change(func(e term.Emulator) { e.SetDisplay(m.display) })
		m.place(p, old, place, size)
	})
	if old != nil {
		<-old.ended() // its Exited comes before the Started of the next with its name
	}
}
