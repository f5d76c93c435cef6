package pty

import (
	"errors"
	"sync"

	"golang.org/x/sys/unix"

	"ragtime/term/rescue"
)

// InputLimit is the most input that can wait for a process to read it.
const InputLimit = 16 << 20

// ErrInputFull refuses a write that would pass InputLimit.
var ErrInputFull = errors.New("the program is not reading its input, and at most 16 MiB can wait for it")

// inputQueue holds what the kernel would not take yet. While it is not empty,
// one goroutine, and no other, writes to the terminal.
type inputQueue struct {
	sync.Mutex
	waiting []byte
}

// Write sends input, whole or not at all, and in order. It never blocks.
func (p *Process) Write(data []byte) error {
	p.input.Lock()
	defer p.input.Unlock()
	if len(p.input.waiting)+len(data) > InputLimit {
		return ErrInputFull
	}
	if len(p.input.waiting) == 0 {
		if err := p.conn.Control(func(fd uintptr) { data = writeSome(int(fd), data) }); err != nil {
			return err
		}
		if len(data) > 0 {
			rescue.Go("a pane's input", p.flushInput)
		}
	}
	p.input.waiting = append(p.input.waiting, data...)
	return nil
}

// Backlog is the number of bytes of input that the kernel has not yet taken.
func (p *Process) Backlog() int {
	p.input.Lock()
	defer p.input.Unlock()
	return len(p.input.waiting)
}

// TakeBacklog returns that input, which is then not sent.
func (p *Process) TakeBacklog() (data []byte) {
	p.input.Lock()
	defer p.input.Unlock()
	data, p.input.waiting = p.input.waiting, nil
	return data
}

func (p *Process) flushInput() {
	// It fails only when the terminal is closed, and then nobody is left to read.
	_ = p.conn.Write(func(fd uintptr) bool {
		p.input.Lock()
		defer p.input.Unlock()
		p.input.waiting = writeSome(int(fd), p.input.waiting)
		return len(p.input.waiting) == 0
	})
}

// writeSome writes until the terminal is full, and returns the rest.
func writeSome(fd int, data []byte) []byte {
	for len(data) > 0 {
		n, err := unix.Write(fd, data)
		if n <= 0 && !errors.Is(err, unix.EINTR) {
			return data
		}
		data = data[max(n, 0):]
	}
	return nil
}
