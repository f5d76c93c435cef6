package mux

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ragtime/term/pty"
)

// Restart runs again the command of a pane that is not running, or the one
// given to SetResume. Its environment is env; if that is nil, the one that it
// had, or after a restore the server's. A closed pane is replaced by a new one
// of the same name, which is the result.
func (m *Mux) Restart(p *Pane, env []string) (*Pane, error) {
	if env == nil {
		env = p.spec.Env
	}
	p.life.Lock()
	defer p.life.Unlock()
	info := p.Info()
	argv, dir := info.Command, info.Dir
	if info.Shell {
		dir = m.nearestDir(info.Cwd)
	} else if len(info.Resume) > 0 {
		argv = info.Resume
	}
	if info.Closed {
		spec := p.spec
		spec.Argv, spec.Dir, spec.Env, spec.Lent = argv, dir, env, info.Lent
		return m.Spawn(spec)
	}
	if err := m.reserveAgain(p); err != nil {
		return nil, err
	}
	defer m.unreserve(p)
	<-p.ended() // the last Exited comes before the next Started
	if !info.Shell {
		// What survived a crash or a failure would run beside its second copy.
		if err := pty.End(killGrace, p.tree()); err != nil {
			return nil, err
		}
	}
	if err := p.start(argv, dir, env, p.clearScreen); err != nil {
		p.note("[" + err.Error() + "]")
		return nil, err
	}
	m.saveAfter(0)
	return p, nil
}

func (m *Mux) reserveAgain(p *Pane) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p.running() != nil || m.reserved[p.Name()] || m.lookup(p.id) != p {
		return fmt.Errorf("%s is already running", p.Name())
	}
	m.reserved[p.Name()] = true
	return nil
}

// nearestDir returns dir, or if it has gone, the nearest one above it.
func (m *Mux) nearestDir(dir string) string {
	for dir != filepath.Dir(dir) && !m.isDir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

func (m *Mux) isDir(dir string) bool {
	if inside, ok := m.inMount(dir); ok {
		return m.options.MountHas(inside)
	}
	info, err := os.Stat(dir)
	return err == nil && info.IsDir()
}

func (m *Mux) inMount(path string) (inside string, ok bool) {
	inside, ok = strings.CutPrefix(path+"/", m.options.Mount+"/")
	return strings.TrimSuffix(inside, "/"), ok && m.options.Mount != ""
}
