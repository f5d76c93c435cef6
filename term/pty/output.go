package pty

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/rescue"
)

const (
	batchSize = 64 << 10
	readSize  = 4 << 10 // the most that one read of a Linux PTY returns
	// drainLimit is more than the kernel holds for a terminal. It ends the last
	// read when a child that outlives the command keeps on printing.
	drainLimit = 1 << 20
)

// batches are borrowed only while there is output, so an idle process has none.
var batches = sync.Pool{New: func() any { return new([batchSize]byte) }}

// Output receives what a process prints. Neither function may keep its argument.
type Output struct {
	// Chunk gets the bytes of each read at once.
	Chunk func([]byte)
	// Batch gets the same bytes again in larger pieces, at the latest when the
	// process pauses, so that logging a flood takes few system calls.
	Batch func([]byte)
}

// Exit is how a process ended.
type Exit struct {
	Code   int    `json:"code"`             // 128 plus the number, after a signal
	Signal string `json:"signal,omitempty"` // such as "SIGKILL"
}

func (e Exit) String() string {
	if e.Signal != "" {
		return "killed by " + e.Signal
	}
	return fmt.Sprintf("exited with status %d", e.Code)
}

// Run passes on output until the command has ended and all that it printed is
// delivered. It then closes the terminal, even if a child still holds it.
func (p *Process) Run(output Output) Exit {
	defer p.master.Close()
	exited := make(chan Exit, 1)
	rescue.Go("waiting for a process", func() {
		exited <- p.wait()
		_ = p.master.SetReadDeadline(time.Unix(1, 0))
	})
	_ = p.conn.Read(func(fd uintptr) bool { return p.pump(int(fd), output) })
	exit := <-exited
	_ = p.conn.Control(func(fd uintptr) { p.pump(int(fd), output) })
	return exit
}

// pump reads until the terminal is empty, and reports whether to stop for good.
func (p *Process) pump(fd int, output Output) (done bool) {
	batch := batches.Get().(*[batchSize]byte)
	defer batches.Put(batch)
	const burst = 2 * readSize // an echo or a frame; what goes on past it is a flood
	filled, more := fill(fd, batch[:burst], output)
	for drained := 0; filled > 0; {
		output.Batch(batch[:filled])
		if p.reaped.Load() {
			drained += filled
		}
		if !more || drained > drainLimit {
			break
		}
		inFloodSlot(func() { filled, more = fill(fd, batch[:], output) })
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

// fill reads until the buffer has no room for another read, or the terminal is empty.
func fill(fd int, buffer []byte, output Output) (filled int, more bool) {
	for filled <= len(buffer)-readSize {
		n, err := unix.Read(fd, buffer[filled:])
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return filled, false // EIO says only that nobody has the terminal open just now
		}
		output.Chunk(buffer[filled : filled+n])
		filled += n
	}
	return filled, true
}

func (p *Process) wait() Exit {
	state, err := p.child.Wait()
	p.reaped.Store(true)
	if err != nil {
		return Exit{Code: -1}
	}
	return exitOf(state)
}

func exitOf(state *os.ProcessState) Exit {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return Exit{Code: state.ExitCode()}
}
