package mux

import (
	"encoding/json"
	"slices"
	"sync"
	"time"

	"ragtime/mux/layout"
	"ragtime/term/keeper"
	"ragtime/term/pty"
	"ragtime/term/rescue"
)

// savedState is the stored form of a Mux. It has no inherited environment.
type savedState struct {
	Serial  uint32        `json:"serial"`
	Current int           `json:"current,omitempty"`
	Windows []savedWindow `json:"windows"`
	Panes   []savedPane   `json:"panes"`
}

type savedWindow struct {
	ID        int          `json:"id,omitempty"`
	Workspace string       `json:"workspace,omitempty"`
	Index     int          `json:"index,omitempty"`
	Number    int          `json:"number"`
	Name      string       `json:"name,omitempty"`
	Group     string       `json:"group,omitempty"`
	Size      layout.Size  `json:"size"`
	Root      *layout.Node `json:"root"`
	Focus     string       `json:"focus"`
	Zoomed    bool         `json:"zoomed,omitempty"`
}

type savedPane struct {
	ID      string      `json:"id"`
	Serial  uint32      `json:"serial"`
	Name    string      `json:"name"`
	Command []string    `json:"command"`
	Resume  []string    `json:"resume,omitempty"`
	Shell   bool        `json:"shell,omitempty"`
	Lent    bool        `json:"lent,omitempty"`
	Number  uint32      `json:"number,omitempty"`
	Label   string      `json:"label,omitempty"`
	Close   bool        `json:"close,omitempty"`
	Hold    bool        `json:"hold,omitempty"`
	Dir     string      `json:"dir"`
	Cwd     string      `json:"cwd"`
	Env     []string    `json:"env,omitempty"`
	Size    layout.Size `json:"size"`
	Started time.Time   `json:"started"`
	Ended   time.Time   `json:"ended,omitzero"`
	Exit    pty.Exit    `json:"exit,omitzero"`
}

type ended struct {
	pane *Pane
	kept *keeper.Kept
}

// saver writes the state soon after it changes, and not if it has not.
type saver struct {
	writing sync.Mutex
	last    []byte
	done    bool // the final state is written

	mu    sync.Mutex
	timer *time.Timer // set while a save is due
}

func (m *Mux) saveAfter(delay time.Duration) {
	s := &m.saver
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer != nil && (delay > 0 || !s.timer.Stop()) {
		return
	}
	s.timer = rescue.After(delay, "storing the layout", func() {
		s.mu.Lock()
		s.timer = nil
		s.mu.Unlock()
		m.save()
	})
}

// save only logs a failure, since panes must go on working on a full disk.
func (m *Mux) save() {
	if err := m.write(false); err != nil {
		m.options.Log.Error("the layout was not stored", "error", err)
	}
}

func (m *Mux) saveLast() error { return m.write(true) }

func (m *Mux) write(final bool) error {
	s := &m.saver
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.done || m.options.Save == nil {
		return nil
	}
	s.done = final
	m.mu.Lock()
	ended := m.ended
	m.ended = nil
	m.mu.Unlock()
	for _, e := range ended {
		defer rescue.Go("letting go of a process", func() {
			e.kept.Drop()
			e.pane.removeCheckpoint()
		})
	}
	data, err := json.Marshal(m.state())
	if err != nil || slices.Equal(data, s.last) {
		return err
	}
	if err = m.options.Save(data); err == nil {
		s.last = data
	}
	return err
}

func (m *Mux) state() savedState {
	m.mu.Lock()
	defer m.mu.Unlock()
	state := savedState{Serial: m.serial}
	if w := m.standIn.window(); w != nil {
		state.Current = w.number
	}
	for _, w := range m.windows {
		state.Windows = append(state.Windows, savedWindow{
			ID: w.id, Workspace: w.workspace, Index: w.index,
			Number: w.number, Name: w.name, Group: w.group, Size: w.size,
			Root: w.root.Clone(), Focus: w.focused().id, Zoomed: w.zoomed,
		})
	}
	for _, p := range m.panes {
		if !p.spec.Temporary {
			state.Panes = append(state.Panes, p.saved())
		}
	}
	return state
}

func (p *Pane) saved() savedPane {
	info := p.Info()
	return savedPane{
		ID: p.id, Serial: p.serial, Name: info.Name, Command: info.Command, Resume: info.Resume,
		Shell: info.Shell, Hold: info.Hold, Dir: info.Dir, Cwd: info.Cwd, Env: p.spec.ExtraEnv,
		Number: p.number, Label: info.GivenLabel, Close: info.Close, Lent: info.Lent,
		Size: p.screen.currentSize(), Started: info.Started, Ended: info.Ended, Exit: info.Exit,
	}
}
