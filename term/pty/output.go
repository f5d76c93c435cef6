package pty

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/rescue"
)

const (
	batchSize = 64 << 10
	// ReadSize is what a Linux PTY holds. A read returns more only if it is refilled meanwhile.
	ReadSize = 4 << 10
	// drainLimit is more than the kernel holds for a terminal. It ends the last
	// read when a child that outlives the command keeps on printing.
	drainLimit = 1 << 20
)

// Output receives what a process prints.
type Output struct {
	// Room returns where the next read is to go, which has at least ReadSize bytes.
	Room func() []byte
	// Chunk gets the bytes of each read at once.
	Chunk func([]byte)
	// Batch follows several of them, at the latest when the process pauses.
	Batch func()
}

// Exit is how a process ended.
type Exit struct {
	Code   int    `json:"code"`             // 128 plus the number, after a signal; -1 if it is not known
	Signal string `json:"signal,omitempty"` // such as "SIGKILL"
}

func (e Exit) String() string {
	if e.Signal != "" {
		return "killed by " + e.Signal
	}
	if e.Code < 0 {
		return "exited"
	}
	return fmt.Sprintf("exited with status %d", e.Code)
}

// Run passes on output until the command has ended and all that it printed is
// delivered. It then closes the terminal, even if a child still holds it.
func (p *Process) Run(output Output) Exit {
	defer p.master.Close()
	exited := make(chan Exit, 1)
	rescue.Go("waiting for a process", func() {
		exit := p.wait()
		p.reaped.Store(true)
		exited <- exit
		_ = p.master.SetReadDeadline(time.Unix(1, 0))
	})
	_ = p.conn.Read(func(fd uintptr) bool { return p.pump(int(fd), output) })
	exit := <-exited
	_ = p.conn.Control(func(fd uintptr) { p.pump(int(fd), output) })
	return exit
}

// pump reads until the terminal is empty, and reports whether to stop for good.
func (p *Process) pump(fd int, output Output) (done bool) {
	const burst = ReadSize // an echo or a frame; what goes on past it is a flood
	filled, more := fill(fd, burst, output)
	for drained := 0; filled > 0; {
		output.Batch()
		if p.reaped.Load() {
			drained += filled
		}
		if !more || drained > drainLimit {
			break
		}
		inFloodSlot(func() { filled, more = fill(fd, batchSize, output) })
	}
	return p.reaped.Load()
}

// floodSlots keeps floods off one of the runtime's processors. With all of them
// busy, it would look for a key or another pane's echo only every 10 ms.
var floodSlots = sync.OnceValue(func() chan struct{} {
	return make(chan struct{}, max(runtime.GOMAXPROCS(0)-1, 1))
})

func inFloodSlot(work func()) {
	select {
	case floodSlots() <- struct{}{}:
		defer func() { <-floodSlots() }()
	case <-time.After(100 * time.Millisecond): // one stuck reader must not stop the others
	}
	work()
}

// fill reads until it has more than enough, or the terminal is empty.
func fill(fd, enough int, output Output) (filled int, more bool) {
	for filled <= enough {
		room := output.Room()
		n, err := unix.Read(fd, room)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return filled, false // EIO says only that nobody has the terminal open just now
		}
		output.Chunk(room[:n])
		filled += n
	}
	return filled, true
}

// ExitOf reads a status, which is nil if it is not known.
func ExitOf(status *syscall.WaitStatus) Exit {
	switch {
	case status == nil:
		return Exit{Code: -1}
	case status.Signaled():
		return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return Exit{Code: status.ExitStatus()}
}
