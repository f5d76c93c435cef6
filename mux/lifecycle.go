package mux

import (
	"cmp"
	"os"
	"slices"
	"time"

	"ragtime/term"
	"ragtime/term/pty"
	"ragtime/term/rescue"
)

// start runs a command in the pane, whose life lock is held. Once it runs,
// ready is called, then Started is sent, and only then is output read.
func (p *Pane) start(argv []string, dir string, inherited []string, ready func()) error {
	m := p.mux
	m.mu.Lock()
	hook, stopping := m.launch, m.stopping
	if !stopping {
		m.busy.Add(1)
	}
	m.mu.Unlock()
	if stopping {
		return errStopping
	}
	process, err := p.launch(hook, argv, dir, inherited)
	if err != nil {
		m.busy.Done()
		return err
	}
	done := make(chan struct{})
	p.mu.Lock()
	p.process, p.done = process, done
	p.info.State, p.info.PID, p.info.Job = Running, process.PID(), commandName(argv)
	p.info.Started, p.info.Ended, p.info.Exit, p.info.Cwd = time.Now(), time.Time{}, pty.Exit{}, dir
	p.mu.Unlock()
	ready()
	p.screen.change(func(e term.Emulator) { process.Resize(e.Size()) }) // it may have changed meanwhile
	m.emit(Event{Kind: Started, Pane: p})
	rescue.Go("a pane", func() {
		defer m.busy.Done()
		defer close(done)
		exit := p.run(process)
		p.finish(process, exit)
	})
	if m.isStopping() { // Close may have looked for processes too early to see this one
		return cmp.Or(pty.End(0, p.tree()), errStopping)
	}
	return nil
}

func (p *Pane) launch(hook func(*Launch) error, argv []string, dir string, inherited []string) (*pty.Process, error) {
	launch := Launch{
		ID: p.id, Name: p.Name(), Dir: dir, Argv: slices.Clone(argv), Env: p.environment(inherited, dir),
		Shell: p.Info().Shell, Temporary: p.spec.Temporary,
	}
	if hook != nil {
		if err := hook(&launch); err != nil {
			return nil, err
		}
	}
	p.log.setLimit(p.mux.options.Settings().LogLimit)
	size := p.screen.currentSize()
	return pty.Start(pty.Command{
		Argv: launch.Argv, Env: formatEnv(launch.Env), Dir: dir, Cols: size.W, Rows: size.H, Mark: p.mark(),
	})
}

func (m *Mux) isStopping() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.stopping
}

// run reads the process's output until it ends.
func (p *Pane) run(process *pty.Process) pty.Exit {
	defer p.log.close()
	broken := false
	return process.Run(pty.Output{
		Chunk: func(output []byte) {
			if !broken && !rescue.Do("a pane", func() { p.show(output) }) {
				broken = true
				rescue.Go("ending a pane", func() { _ = pty.End(killGrace, p.tree()) })
			}
		},
		Batch: func(output []byte) {
			p.log.write(output)
			p.lookSoon()
			p.raise(&p.marks.activity)
		},
	})
}

// finish deals with the end of the pane's process.
func (p *Pane) finish(process *pty.Process, exit pty.Exit) {
	m := p.mux
	if !p.Info().Closed { // or Kill is ending them all
		process.HangUp()
	}
	if m.isStopping() {
		p.saveScreen()
		return
	}
	// A shell's status is that of the last thing typed, and no failure of its own.
	info, used := p.Info(), p.keys.takeUsed()
	failed := exit.Signal != "" || exit.Code != 0 && (!info.Shell || !used)
	stays := (failed && !info.Close || info.Hold) && (!p.spec.Temporary || p.spec.Place.Floating) && !info.Closed
	if stays {
		rescue.Do("a pane", func() { p.note("[" + exit.String() + "]") })
	}
	p.saveScreen()
	m.rearrange(func() {
		p.mu.Lock()
		p.process, p.info.Title = nil, ""
		p.info.State, p.info.PID, p.info.Job, p.info.Ended, p.info.Exit = Ended, 0, "", time.Now(), exit
		p.mu.Unlock()
		if !stays || p.Info().Closed {
			m.unplace(p)
		}
	})
	m.emit(Event{Kind: Exited, Pane: p})
	m.prune()
}

func (p *Pane) saveScreen() {
	if p.spec.Temporary {
		_ = os.RemoveAll(p.dir()) // now, since a stopping server forgets nothing
		return
	}
	rescue.Do("a pane", func() {
		p.screen.change(term.Emulator.EndSync)
		if err := p.screen.save(); err != nil {
			p.mux.options.Log.Warn("the last screen was not saved", "pane", p.Name(), "error", err)
		}
	})
}
