package mux

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"time"

	"ragtime/term/pty"
)

// ErrNotRunning is wrapped by the error for input to a pane with no process.
var ErrNotRunning = errors.New("is not running")

// replyBacklog stops the answers to a program that asks and never reads, so
// that they leave room for the user's keys.
const replyBacklog = 64 << 10

// keyboard is the user's side of a pane's input.
type keyboard struct {
	mu    sync.Mutex
	holds int
	held  []byte
	last  time.Time
	used  bool // the process has had input, from the user or a program
	line  lineState
}

// Write sends bytes to the process, past any hold. It never blocks: what the
// process is not ready for waits, up to pty.InputLimit.
func (p *Pane) Write(data []byte) (int, error) {
	p.keys.mu.Lock()
	defer p.keys.mu.Unlock()
	if err := p.send(data); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (p *Pane) press(keys []byte) error {
	if p.Info().State == Waiting && (bytes.Equal(keys, []byte("\r")) || bytes.Equal(keys, []byte("\n"))) {
		_, err := p.mux.Restart(p, nil)
		return err
	}
	p.keys.mu.Lock()
	defer p.keys.mu.Unlock()
	p.keys.last = time.Now()
	if p.keys.holds == 0 {
		return p.send(keys)
	}
	if len(p.keys.held)+len(keys) > pty.InputLimit {
		return pty.ErrInputFull
	}
	p.keys.held = append(p.keys.held, keys...)
	return nil
}

// LastTyped is when Type was last called, or the zero time.
func (p *Pane) LastTyped() time.Time {
	p.keys.mu.Lock()
	defer p.keys.mu.Unlock()
	return p.keys.last
}

// HoldInput keeps back what the user types until release is called, and then
// sends it, in order.
func (p *Pane) HoldInput() (release func()) {
	p.keys.mu.Lock()
	defer p.keys.mu.Unlock()
	p.keys.holds++
	return sync.OnceFunc(func() {
		p.keys.mu.Lock()
		defer p.keys.mu.Unlock()
		if p.keys.holds--; p.keys.holds > 0 || len(p.keys.held) == 0 {
			return
		}
		if err := p.send(p.keys.held); err != nil {
			p.mux.options.Log.Warn("held keys were not sent", "pane", p.Name(), "error", err)
		}
		p.keys.held = nil
	})
}

// send needs the keyboard's lock.
func (p *Pane) send(data []byte) error {
	process := p.running()
	if process == nil {
		info := p.Info()
		if info.State == Waiting {
			return fmt.Errorf("%s %w; Enter starts it", info.Name, ErrNotRunning)
		}
		target := info.Name
		if info.Closed {
			target = info.ID // its name may be another's by now
		}
		return fmt.Errorf("%s %w (%s); `rt sh restart %s` runs it again", info.Name, ErrNotRunning, info.Exit, target)
	}
	p.keys.used = true
	return process.Write(data)
}

// reply answers a query of the program's.
func (p *Pane) reply(answer []byte) {
	if process := p.running(); process != nil && process.Backlog() < replyBacklog {
		_ = process.Write(answer) // it fails only if the process has just ended
	}
}

// takeUsed reports whether there was input since it was last called.
func (k *keyboard) takeUsed() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	used := k.used
	k.used = false
	return used
}
