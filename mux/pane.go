package mux

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"ragtime/term"
	"ragtime/term/keeper"
	"ragtime/term/proc"
	"ragtime/term/pty"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// State says whether a pane's command runs.
type State string

// The states of a pane.
const (
	Running State = "running"
	Waiting State = "waiting" // restored, and started only by Enter or Restart
	Ended   State = "exited"
)

// Info is a snapshot of a pane. Its slices must not be changed.
type Info struct {
	ID, Name string
	Command  []string // as it was asked for, before the launch hook
	// Shell marks a command that is an interactive shell.
	Shell bool
	// Lent marks a shell or a temporary pane whose commands may be an agent's. See Lend.
	Lent bool
	Dir  string // where the command started
	// Cwd and Job are the command's directory and the name of the foreground
	// process, as last seen. Foreground asks the system.
	Cwd, Job string
	// Title is the one that the job or the command has set, as last seen.
	Title string
	// GivenLabel is that of SetLabel.
	GivenLabel string
	// Hold and Close are as in Spec.
	Hold, Close    bool
	PID            int // 0 unless Running
	State          State
	Started, Ended time.Time
	Exit           pty.Exit // once Ended
	// Closed marks a pane that is in no window any more.
	Closed bool
	Resume []string // see SetResume
}

// Pane is a command, its screen and its log. The id and the name never change.
type Pane struct {
	mux    *Mux
	id     string
	serial uint32
	number uint32
	spec   Spec

	screen              screen
	log                 OutputLog
	checkpointer        checkpointer
	keys                keyboard
	watchers            watch.List[func(*Pane)]
	lookDue             atomic.Bool
	lookedAt, busySince time.Time // belong to whoever set lookDue
	marks               marks

	// These three are set by Restore and Adopt.
	adopted  bool
	finished time.Time // when the process started whose end is stored
	unseen   []byte    // output that the last server read and did not show

	life sync.Mutex // held while the process is being started or killed

	mu      sync.Mutex
	info    Info
	title   title
	process *pty.Process  // nil unless Running
	kept    *keeper.Kept  // the process, as the keeper has it
	done    chan struct{} // closed when the latest process has been dealt with
}

func (m *Mux) newPane(id string, serial uint32, spec Spec) *Pane {
	spec.Place = Placement{Floating: spec.Place.Floating, Group: spec.Place.Group}
	p := &Pane{mux: m, id: id, serial: serial, number: serial, spec: spec, done: make(chan struct{})}
	close(p.done)
	p.info = Info{
		ID: id, Name: spec.Name, Command: spec.Argv, Shell: isShell(spec.Argv), Lent: spec.Lent,
		Dir: spec.Dir, Cwd: spec.Dir, State: Waiting, Hold: spec.Hold, Close: spec.Close,
	}
	p.screen.file = filepath.Join(p.dir(), "screen")
	p.log.path = filepath.Join(p.dir(), "output.log")
	p.log.failed = func(err error) { m.options.Log.Warn("output is not being logged", "pane", spec.Name, "error", err) }
	return p
}

// ID is the shell id.
func (p *Pane) ID() string { return p.id }

// Number is a number that no other open pane has. Respawn hands it on.
func (p *Pane) Number() uint32 { return p.number }

// Name is the session name.
func (p *Pane) Name() string { return p.spec.Name }

// Info returns the pane's present state.
func (p *Pane) Info() Info {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.info
}

func (p *Pane) editInfo(edit func(*Info)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit(&p.info)
}

// ClearHistory drops the lines that have scrolled off the screen.
func (p *Pane) ClearHistory() { p.edit(term.Emulator.ClearScrollback) }

// Log returns what the pane has printed.
func (p *Pane) Log() *OutputLog { return &p.log }

func (p *Pane) dir() string { return filepath.Join(p.mux.options.LogDir, p.id) }

// Read calls f with the emulator locked. The pane's output waits meanwhile, so
// f must be quick, and call nothing in this package but ID, Name and Info.
// A closed pane shows its last screen.
func (p *Pane) Read(f func(term.Emulator)) { p.screen.read(f) }

// Capture returns the screen as text.
func (p *Pane) Capture(options term.CaptureOptions) (text string) {
	p.Read(func(e term.Emulator) { text = term.Capture(e, options) })
	return text
}

// WatchOutput calls f whenever the screen may have changed, on the goroutine
// that reads the PTY, as often as every 4 KB. A pane that nobody watches is
// only parsed.
func (p *Pane) WatchOutput(f func(*Pane)) (cancel func()) { return p.watchers.Add(f) }

// Wait blocks until the pane's command is not running, and says how it ended.
func (p *Pane) Wait(ctx context.Context) (pty.Exit, error) {
	select {
	case <-p.ended():
		return p.Info().Exit, nil
	case <-ctx.Done():
		return pty.Exit{}, ctx.Err()
	}
}

func (p *Pane) ended() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.done
}

// SetResume stores the command that continues this pane's work after a
// restore; nil withdraws it. It runs in place of the pane's own command, and
// in a shell it is typed at the prompt, for the user's Enter.
func (p *Pane) SetResume(argv []string) {
	p.mu.Lock()
	p.info.Resume = argv
	p.mu.Unlock()
	p.mux.saveAfter(0)
}

// Foreground describes the process that has the terminal now. Its Dir falls
// back to the last one known, and its PID is 0 if the pane is not running.
func (p *Pane) Foreground() (job pty.Job) {
	if process := p.running(); process != nil {
		job = process.Foreground()
	}
	if job.Dir == "" {
		job.Dir = p.Info().Cwd
	}
	return job
}

// ForegroundNames names every process that has the terminal now, such as git and the editor that it runs.
func (p *Pane) ForegroundNames() (names []string) {
	for process := range proc.Foreground(p.Info().PID) {
		names = append(names, proc.Name(process.PID))
	}
	return names
}

// CurrentDir is where a pane that is opened from this one starts.
func (p *Pane) CurrentDir() string { return p.mux.nearestDir(p.Foreground().Dir) }

// CheckOpen fails if the pane is closed, and so cannot be shown.
func (p *Pane) CheckOpen() error {
	if p.Info().Closed {
		return p.closedError()
	}
	return nil
}

func (p *Pane) closedError() error {
	return fmt.Errorf("%s has exited and is closed; `rt sh capture %[1]s` prints its last screen", p.Name())
}

func (p *Pane) running() *pty.Process {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.process
}

func (p *Pane) mark() pty.Mark { return p.mux.owner.Mark(p.serial) }

func (p *Pane) tree() pty.Tree { return pty.Tree{Mark: p.mark(), Leader: p.Info().PID} }

// Resize is for a Floating pane. Any other has the size of its tile.
func (p *Pane) Resize(cols, rows int) {
	if !p.screen.resize(cols, rows) {
		return
	}
	if process := p.running(); process != nil {
		process.Resize(cols, rows)
		p.lookSoon()
	}
}

// TTY is the path of the pane's terminal, or "" if nothing runs.
func (p *Pane) TTY() string {
	if process := p.running(); process != nil {
		return process.TTY()
	}
	return ""
}

// lookDelay follows output by a flush of the log, a look at the process and perhaps a checkpoint.
// A cd
// or a new job comes with output, so nothing has to poll a quiet pane.
// Output that has gone on without a pause is most likely still the same job's, and is looked at less often.
const lookDelay, longestLookDelay = 200 * time.Millisecond, time.Second

func (p *Pane) lookSoon() {
	if p.lookDue.CompareAndSwap(false, true) {
		if time.Since(p.lookedAt) > lookDelay {
			p.busySince = time.Now()
		}
		rescue.After(min(lookDelay+time.Since(p.busySince)/2, longestLookDelay), "a look at a pane", func() {
			p.lookedAt = time.Now()
			p.lookDue.Store(false)
			p.log.flush()
			p.look()
			p.checkpointAtLook()
		})
	}
}

func (p *Pane) look() {
	process := p.running()
	if process == nil {
		return
	}
	job, cwd, text := process.Foreground(), process.Dir(), ""
	p.screen.change(func(e term.Emulator) { text = e.Title() })
	_, inMount := p.mux.inMount(cwd)
	moved := cwd != p.Info().Cwd && (inMount || process.IsIn(cwd))
	p.mu.Lock()
	before := p.info
	if p.process == process { // or it has ended meanwhile
		p.info.Job, p.info.Title = term.SafeLine(job.Name), p.title.update(text, job.PID, process.PID())
	}
	switched, retitled := p.info.Job != before.Job, p.info.Title != before.Title
	if moved {
		p.info.Cwd = cwd
	}
	p.mu.Unlock()
	if moved {
		p.mux.saveAfter(0)
	}
	if moved || switched {
		p.mux.emit(Event{Kind: JobChanged, Pane: p})
	}
	if retitled {
		p.mux.emit(Event{Kind: TitleChanged, Pane: p})
	}
}
