package mux

import (
	"cmp"
	"os"
	"slices"
	"time"

	"ragtime/term"
	"ragtime/term/keeper"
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
	started := time.Now()
	process, kept, err := p.launch(hook, argv, dir, inherited, started)
	if err != nil {
		m.busy.Done()
		return err
	}
	p.screen.change(func(term.Emulator) { p.screen.progress = progress{edited: p.screen.edited} })
	p.editInfo(func(i *Info) { i.Job, i.Cwd = commandName(argv), dir })
	p.setRunning(process, kept, started)
	ready()
	p.screen.change(func(e term.Emulator) { process.Resize(e.Size()) }) // it may have changed meanwhile
	m.emit(Event{Kind: Started, Pane: p})
	p.follow()
	if m.isClosing() { // Close may have looked for processes too early to see this one
		return cmp.Or(pty.End(killGrace, p.tree()), errStopping)
	}
	return nil
}

func (p *Pane) setRunning(process *pty.Process, kept *keeper.Kept, started time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.process, p.kept, p.done = process, kept, make(chan struct{})
	p.info.State, p.info.PID = Running, process.PID()
	p.info.Started, p.info.Ended, p.info.Exit = started, time.Time{}, pty.Exit{}
}

// follow reads the running process's output, and deals with its end.
func (p *Pane) follow() {
	p.mu.Lock()
	process, done := p.process, p.done
	p.mu.Unlock()
	rescue.Go("a pane", func() {
		defer p.mux.busy.Done()
		defer close(done)
		p.finish(process, p.run(process))
	})
}

func (p *Pane) launch(hook func(*Launch) error, argv []string, dir string, inherited []string, now time.Time) (_ *pty.Process, kept *keeper.Kept, _ error) {
	launch := Launch{
		ID: p.id, Name: p.Name(), Dir: dir, Argv: slices.Clone(argv), Env: p.environment(inherited, dir),
		Shell: p.Info().Shell, Temporary: p.spec.Temporary,
	}
	if hook != nil {
		if err := hook(&launch); err != nil {
			return nil, nil, err
		}
	}
	spool, err := newSpoolFile()
	if err != nil {
		return nil, nil, err
	}
	defer spool.Close()
	p.log.setLimit(p.mux.options.Settings().LogLimit)
	if err := p.log.open(spool, false); err != nil {
		return nil, nil, err
	}
	note := keptNote{Pane: p.saved()}
	note.Pane.Started = now
	size := note.Pane.Size
	process, err := pty.Start(pty.Command{
		Argv: launch.Argv, Env: formatEnv(launch.Env), Dir: dir, Cols: size.W, Rows: size.H, Mark: p.mark(),
		Parent: p.parent(note, spool, &kept),
	})
	if err != nil {
		if p.log.close(); kept != nil {
			kept.Drop()
		}
	}
	return process, kept, err
}

func (m *Mux) isClosing() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.closing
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
	unchecked := int64(0) // output since the last thought of a checkpoint
	return process.Run(pty.Output{
		Room: p.log.room,
		Chunk: func(output []byte) {
			p.log.took(len(output))
			if !broken && !rescue.Do("a pane", func() { p.show(output) }) {
				broken = true
				rescue.Go("ending a pane", func() { _ = pty.End(killGrace, p.tree()) })
			}
			p.log.showed()
			unchecked += int64(len(output))
		},
		Batch: func() {
			if unchecked > checkpointEvery/2 { // a flood would run the log past its checkpoint between two looks
				unchecked = 0
				rescue.Do("a pane", p.checkpointInFlood)
			}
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
		if m.isClosing() { // or the next server deals with it
			p.saveScreen()
			_ = os.Remove(p.checkpointFile()) // as in removeCheckpoint
		}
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
		if p.kept != nil {
			m.ended = append(m.ended, ended{p, p.kept})
		}
		p.process, p.kept, p.info.Title = nil, nil, ""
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
