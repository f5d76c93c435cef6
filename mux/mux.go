// Package mux keeps panes and the windows that hold them. A pane is a process
// on a PTY, an emulator and an output log. A Viewer is one client's place among
// the windows.
//
// Everything is safe for concurrent use. Callbacks run outside all locks and
// may read anything, but must not block, nor call Spawn, Restart or Kill.
// Locks nest in one order: Pane.life, Mux.mu, then a pane's other locks.
package mux

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"ragtime/mux/layout"
	"ragtime/term"
	"ragtime/term/keeper"
	"ragtime/term/pty"
	"ragtime/term/watch"
)

// ErrUnknown is wrapped by the error for a name that no pane has.
var ErrUnknown = errors.New("no such pane")

var errStopping = errors.New("the server is stopping")

// Options configure New. Only LogDir is required.
type Options struct {
	// LogDir gets a directory for each pane, named by its shell id.
	LogDir string
	// Keeper is the parent of the panes, which then outlive this process. If nil, this process is.
	Keeper *keeper.Link
	// Env is added to each pane's environment, and BinDir leads its PATH.
	Env    []string
	BinDir string
	// EnvAt, if set, gives the variables of a pane that starts in a directory.
	EnvAt func(dir string) []string
	// Mount is the server's own mount, with its links resolved. No path in it is looked up, which
	// could deadlock: MountHas says whether a path, relative to it, is a directory.
	Mount    string
	MountHas func(dir string) bool
	// Settings is asked whenever a setting is needed.
	Settings func() Settings
	// Save stores what Restore needs. It is never called twice at once.
	Save func(state []byte) error
	Log  *slog.Logger
}

// Settings are the user's choices.
type Settings struct {
	Shell      []string // if empty, the caller's $SHELL
	Emulator   term.Kind
	Scrollback int   // lines
	LogLimit   int64 // bytes of output kept for each pane
	// KeepClosed and KeepClosedFor say how many closed panes stay readable, and how long.
	KeepClosed    int
	KeepClosedFor time.Duration
}

func defaultSettings() Settings {
	return Settings{Scrollback: 10_000, LogLimit: 16 << 20, KeepClosed: 100, KeepClosedFor: 24 * time.Hour}
}

// Mux holds all the panes and windows of a server.
type Mux struct {
	options  Options
	owner    pty.Owner
	watchers watch.List[func(Event)]
	saver    saver
	sshAgent sshAgent
	opening  sync.Mutex     // held by EnsureWindow
	busy     sync.WaitGroup // processes being started or read
	killing  sync.RWMutex   // shared by those who are ending closed panes' processes

	mu       sync.Mutex
	panes    []*Pane         // oldest first, exited ones too
	reserved map[string]bool // names of panes being started
	restored []*Pane         // those that Revive has yet to deal with
	serial   uint32          // of the last shell id
	launch   func(*Launch) error
	ended    []ended // processes that the keeper holds until their ends are stored
	stopping bool    // Leave or Close has been called
	closing  bool    // Close has
	display  term.Display
	desk
}

// New returns a Mux with no panes.
func New(options Options) *Mux {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	if options.Settings == nil {
		options.Settings = defaultSettings
	}
	m := &Mux{options: options, owner: pty.NewOwner(options.LogDir), reserved: map[string]bool{}, serial: rand.Uint32N(idSpace)}
	m.owner.Unmark()
	m.standIn.mux = m
	return m
}

// Panes lists the panes, oldest first, with those that have exited and are not
// yet forgotten. Temporary panes are left out.
func (m *Mux) Panes() []*Pane {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.panes), func(p *Pane) bool { return p.spec.Temporary })
}

// Pane returns the pane with this shell id, or the latest with this name, or nil.
func (m *Mux) Pane(nameOrID string) *Pane {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lookup(nameOrID)
}

// Find is Pane with an error for the user, which lists the names that exist.
func (m *Mux) Find(nameOrID string) (*Pane, error) {
	if p := m.Pane(nameOrID); p != nil {
		return p, nil
	}
	var names []string
	for _, p := range m.Panes() {
		names = append(names, p.Name())
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%w: %q; start one with `rt sh new`", ErrUnknown, nameOrID)
	}
	return nil, fmt.Errorf("%w: %q; the panes are %s", ErrUnknown, nameOrID, strings.Join(names, ", "))
}

// PaneOf returns the shell id of the pane that a process or thread descends from,
// even if that pane is forgotten. It takes one system call, and holds for orphans
// and inside pid namespaces. It is "" for a temporary pane of the human's, and always on macOS.
func (m *Mux) PaneOf(pid int) string {
	mark := pty.MarkOf(pid)
	if m.owner.Mark(uint32(mark)) != mark {
		return ""
	}
	id := shellID(uint32(mark))
	if p := m.Pane(id); p != nil && p.spec.Temporary && !p.Info().Lent {
		return ""
	}
	return id
}

func (m *Mux) lookup(nameOrID string) *Pane {
	for _, p := range slices.Backward(m.panes) {
		if p.spec.Name == nameOrID || p.id == nameOrID {
			return p
		}
	}
	return nil
}

// SetDisplay gives what programs are told of the user's terminal when they ask.
func (m *Mux) SetDisplay(display term.Display) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.display = display
	for _, p := range m.panes {
		p.screen.change(func(e term.Emulator) { e.SetDisplay(display) })
	}
}

// ApplySettings passes changed settings on to the panes that already exist.
func (m *Mux) ApplySettings() {
	settings := m.options.Settings()
	for _, p := range m.Panes() {
		p.log.setLimit(settings.LogLimit)
		p.screen.change(func(e term.Emulator) { e.SetScrollback(settings.Scrollback) })
	}
}

// killGrace is how long a process has to end on one signal before it gets the next.
const killGrace = time.Second

// Close stores the panes as they are, for Restore, and then ends every process
// that any of them started. No Exited event is sent for these.
func (m *Mux) Close() error {
	for _, p := range m.Panes() {
		p.look()
	}
	m.mu.Lock()
	m.stopping, m.closing = true, true
	trees := []pty.Tree{{Mark: m.owner.Mark(0)}}
	for _, p := range m.panes {
		trees = append(trees, p.tree())
	}
	m.mu.Unlock()
	saved := m.saveLast()
	if err := pty.End(killGrace, trees...); err != nil {
		return errors.Join(saved, err)
	}
	m.busy.Wait()
	return saved
}

// defaultArea holds one pane of 80 by 24 under its title.
var defaultArea = layout.Size{W: 80, H: 25}
