package mux

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kballard/go-shellquote"
)

// Restore brings back what Options.Save was last given. Call it first of all.
// Panes keep their ids and names, and those that were cut off are Waiting.
// Nothing runs and no pane is announced until Revive. On an error nothing changes.
func (m *Mux) Restore(data []byte) error {
	var state savedState
	if err := json.Unmarshal(data, &state); err != nil {
		return fmt.Errorf("the stored layout is damaged: %w", err)
	}
	panes := make([]*Pane, len(state.Panes))
	for i, saved := range state.Panes {
		var err error
		if panes[i], err = m.restorePane(saved, state.shows(saved.ID)); err != nil {
			return err
		}
	}
	m.rearrange(func() {
		m.serial, m.panes, m.restored = state.Serial, slices.Clone(panes), panes
		for _, saved := range state.Windows {
			m.restoreWindow(saved, saved.Number == state.Current)
		}
	})
	return nil
}

// Revive goes on with the adopted panes, starts the restored shells, and sends Restored for every other pane.
// Call it once the watchers and the launch hook are in place.
func (m *Mux) Revive() {
	m.mu.Lock()
	panes := m.restored
	m.restored = nil
	m.mu.Unlock()
	m.sendBacklog()
	for _, p := range panes {
		if p.adopted {
			p.resume()
		}
	}
	for _, p := range panes {
		if !p.adopted && m.Pane(p.id) == p && p.running() == nil { // a rule may have got here first
			p.revive()
		}
	}
	m.prune()
}

func (s savedState) shows(id string) bool {
	return slices.ContainsFunc(s.Windows, func(w savedWindow) bool {
		return w.Root != nil && slices.Contains(w.Root.Panes(), id)
	})
}

func (m *Mux) restorePane(saved savedPane, shown bool) (*Pane, error) {
	if len(saved.Command) == 0 || cmp.Or(CheckName(saved.ID), CheckName(saved.Name)) != nil {
		return nil, fmt.Errorf("the stored layout is damaged at pane %q", saved.Name)
	}
	p := m.paneFrom(saved)
	if !saved.Ended.IsZero() {
		p.finished = saved.Started
	}
	// At a reboot, the signal may reach a pane before it reaches the server.
	cutOff := saved.Ended.IsZero() || saved.Exit.Signal != "" || saved.Shell
	if !shown || !cutOff {
		p.info.State, p.info.Ended, p.info.Exit = Ended, cmp.Or(saved.Ended, time.Now()), saved.Exit
	}
	p.info.Closed, p.screen.size = !shown, saved.Size
	if !shown {
		return p, nil
	}
	return p, p.openScreen(saved.Size)
}

func (m *Mux) paneFrom(saved savedPane) *Pane {
	p := m.newPane(saved.ID, saved.Serial, Spec{
		Name: saved.Name, Argv: saved.Command, Dir: saved.Dir, ExtraEnv: saved.Env, Hold: saved.Hold, Close: saved.Close, Lent: saved.Lent,
	})
	p.number, p.info.GivenLabel = cmp.Or(saved.Number, saved.Serial), saved.Label
	p.info.Shell, p.info.Cwd, p.info.Resume, p.info.Started = saved.Shell, saved.Cwd, saved.Resume, saved.Started
	p.log.measure()
	return p
}

func (m *Mux) restoreWindow(saved savedWindow, current bool) {
	if saved.Root == nil {
		return
	}
	w := &window{number: saved.Number, name: saved.Name, group: saved.Group, size: saved.Size, root: saved.Root}
	w.id, w.workspace, w.index = cmp.Or(saved.ID, saved.Number), saved.Workspace, saved.Index
	m.lastWindowID = max(m.lastWindowID, w.id)
	for _, id := range saved.Root.Panes() {
		if p := m.lookup(id); p != nil {
			w.panes = append(w.panes, p)
		} else {
			w.root.Remove(id) // it was temporary
		}
	}
	if len(w.panes) == 0 {
		return
	}
	if p := w.pane(saved.Focus); p != nil {
		w.focus(p)
		w.zoomed = saved.Zoomed
	}
	m.windows = append(m.windows, w)
	if current {
		m.standIn.show(w)
	}
}

// revive restarts a restored shell, and tells any other pane how to go on.
func (p *Pane) revive() {
	info := p.Info()
	if info.State == Waiting && info.Shell {
		if _, err := p.mux.Restart(p, nil); err == nil {
			p.offer(info.Resume)
			return
		}
	}
	if info.State == Waiting {
		verb, argv := "run", info.Command
		if len(info.Resume) > 0 && !info.Shell {
			verb, argv = "resume", info.Resume
		}
		p.note(fmt.Sprintf("[restored; press Enter to %s: %s]", verb, shellquote.Join(argv...)))
	}
	p.mux.emit(Event{Kind: Restored, Pane: p})
}

// offer types a command at a shell's prompt, and leaves the Enter to the user.
func (p *Pane) offer(argv []string) {
	const longest = 1000 // a terminal drops the rest of a line that comes before the shell reads keys
	line := shellquote.Join(argv...)
	// A control character would act as a key, and shells disagree on the others. So such a line goes in a script.
	if words := strings.Join(argv, " "); len(line) > longest || strings.ContainsAny(words, `\#^%`) || strings.ContainsFunc(words, unicode.IsControl) {
		script := filepath.Join(p.dir(), "resume")
		quoted := make([]string, len(argv))
		for i, word := range argv {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		if os.WriteFile(script, []byte("exec env "+strings.Join(quoted, " ")+"\n"), 0o600) != nil {
			return
		}
		line = shellquote.Join("sh", script)
	}
	_, _ = p.Write([]byte(line)) // a shell that has already ended shows why
}
