package mux

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"ragtime/term"
	"ragtime/term/keeper"
	"ragtime/term/pty"
	"ragtime/term/rescue"
)

// keptNote is what the keeper holds for a pane: enough to take it up even if the layout was never stored.
// The next server may be a later version.
type keptNote struct {
	Pane      savedPane `json:"pane"`
	TTY       string    `json:"tty"`
	Group     string    `json:"group,omitempty"`
	Temporary bool      `json:"temporary,omitempty"`
	// Env is Spec.Env, joined by NUL. It must not reach the disk.
	Env []byte `json:"env"`
}

// The files that the keeper holds for a pane.
const (
	keptMaster = iota
	keptSpool
)

// parent has the keeper start the pane's process. It is nil if there is no keeper.
func (p *Pane) parent(note keptNote, spool *os.File, kept **keeper.Kept) pty.Parent {
	link := p.mux.options.Keeper
	if link == nil {
		return nil
	}
	return func(child pty.Child) (pid int, wait func() pty.Exit, err error) {
		note.TTY, note.Group, note.Temporary = child.Output.Name(), p.spec.Place.Group, p.spec.Temporary
		if p.spec.Env != nil {
			note.Env = append([]byte{}, strings.Join(p.spec.Env, "\x00")...)
		}
		data, err := json.Marshal(note)
		if err == nil {
			*kept, err = link.Start(fmt.Sprint(p.id, "/", note.Pane.Started.UnixNano()), data, child, spool)
		}
		if err != nil {
			return 0, nil, err
		}
		return (*kept).PID, (*kept).Wait, nil
	}
}

// adoption is one process of the keeper's on its way back into a pane.
type adoption struct {
	keptNote
	kept    *keeper.Kept
	pane    *Pane
	unknown bool // to the stored layout
	err     error
}

// Adopt takes up the processes that the last server left with the keeper. Call it after Restore, even if that
// failed. Their panes are Running and show what they did, but no output is read until Revive.
func (m *Mux) Adopt() {
	var all []*adoption
	for _, kept := range m.options.Keeper.All() {
		a := &adoption{kept: kept}
		a.err = json.Unmarshal(kept.Note, &a.keptNote)
		all = append(all, a)
	}
	// Of two for one pane, the earlier has ended.
	slices.SortFunc(all, func(a, b *adoption) int { return b.Pane.Started.Compare(a.Pane.Started) })
	var replays errgroup.Group
	replays.SetLimit(runtime.GOMAXPROCS(0))
	seen := map[string]bool{}
	for _, a := range all {
		if a.err != nil {
			continue
		}
		p := m.Pane(a.Pane.ID)
		if seen[a.Pane.ID] || p != nil && p.finished.Equal(a.Pane.Started) {
			a.kept.Drop()
			continue
		}
		if seen[a.Pane.ID], a.unknown = true, p == nil; a.unknown {
			p = m.paneFrom(a.Pane)
			p.spec.Temporary = a.Temporary
		}
		a.pane = p
		replays.Go(func() error {
			a.err = rescue.Call("taking up a pane", func() error { return p.adopt(a) })
			return nil
		})
	}
	_ = replays.Wait() // each has its own error
	m.rearrange(func() {
		for _, a := range slices.Backward(all) {
			if a.err != nil {
				m.options.Log.Error("a pane's process runs on out of reach", "pane", a.Pane.Name, "pid", a.kept.PID, "error", a.err)
			} else if a.unknown {
				m.admitUnknown(a)
			}
		}
	})
}

func (m *Mux) admitUnknown(a *adoption) {
	p := a.pane
	old := m.lookup(p.Name())
	if old != nil && old.running() != nil {
		old = nil
	}
	m.panes, m.restored = append(m.panes, p), append(m.restored, p)
	m.place(p, old, Placement{Group: a.Group}, p.screen.currentSize())
}

func (p *Pane) adopt(a *adoption) error {
	master, err := a.kept.File(keptMaster)
	if err != nil {
		return err
	}
	process, err := pty.Adopt(master, a.TTY, a.kept.PID, a.kept.Wait)
	spool, noSpool := a.kept.File(keptSpool)
	if err = cmp.Or(err, noSpool); err == nil {
		defer spool.Close()
		p.log.setLimit(p.mux.options.Settings().LogLimit)
		err = p.log.open(spool, true)
	}
	if err != nil {
		return errors.Join(err, master.Close())
	}
	// A screen that cannot be brought back costs no process.
	if err := rescue.Call("replaying a screen", func() error { return p.replay(a, process) }); err != nil {
		if err := p.newScreen(a.Pane.Size); err != nil {
			return err
		}
	}
	if a.Env != nil {
		p.spec.Env = append([]string{}, strings.FieldsFunc(string(a.Env), func(r rune) bool { return r == 0 })...)
	}
	p.adopted, p.keys.used = true, true // for all that is known
	if p.Info().Lent {
		p.keys.line = agentsLine
	}
	p.mux.busy.Add(1)
	p.setRunning(process, a.kept, a.Pane.Started)
	return nil
}

// replay brings the screen to where the last server had it, and then shows what that had read and not shown.
func (p *Pane) replay(a *adoption, process *pty.Process) error {
	s := &p.screen
	header, state := readCheckpoint(p.checkpointFile(), a.kept.PID)
	if err := p.newScreen(cmp.Or(header.Size, a.Pane.Size)); err != nil {
		return err
	}
	p.title = title{header.Title, header.TitleJob}
	seen, unseen, end := p.log.since(header.Offset)
	s.change(func(e term.Emulator) {
		e.Restore(state)
		_, _ = e.Write(seen) // with no process yet, its queries are not answered again
		s.stored, s.offset, s.events = header.Offset, end-int64(len(unseen)), nil
	})
	if cols, rows := process.Size(); cols > 0 {
		s.resize(cols, rows)
	}
	p.unseen = unseen
	return nil
}

// resume reads an adopted process's output.
func (p *Pane) resume() {
	p.look()
	p.mux.emit(Event{Kind: Adopted, Pane: p})
	p.show(p.unseen)
	p.unseen = nil
	p.follow()
	if p.Info().Closed { // the last server was ending it
		rescue.Go("ending a pane", func() { _ = pty.End(killGrace, p.tree()) })
	}
}

// Leave stores the panes for the next server, and ends none. The process must then exit.
func (m *Mux) Leave() error {
	for _, p := range m.Panes() {
		p.checkpoint(checkpointEvery)
	}
	m.killing.Lock() // the next server would not know of what a closed pane's command has left
	defer m.killing.Unlock()
	m.leaveBacklog()
	m.mu.Lock()
	m.stopping = true
	m.mu.Unlock()
	return m.saveLast()
}
