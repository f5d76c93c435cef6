package screen

import (
	"os"
	"sync"
	"syscall"
	"time"

	"ragtime/term/rescue"
)

// output writes to a non-blocking terminal, and waits for it only on a goroutine of its own.
type output struct {
	file      *os.File
	raw       syscall.RawConn
	finishing sync.WaitGroup
}

func newOutput(file *os.File) (*output, error) {
	raw, err := file.SyscallConn()
	return &output{file: file, raw: raw}, err
}

// tryWrite returns what the terminal did not take at once. An error takes nothing, and finish then meets it too.
func (o *output) tryWrite(p []byte) (rest []byte) {
	_ = o.raw.Control(func(fd uintptr) {
		n, _ := syscall.Write(int(fd), p)
		p = p[max(n, 0):]
	})
	return p
}

// finish writes rest in the background, then calls done.
func (o *output) finish(rest []byte, done func(error)) {
	o.finishing.Go(rescue.Func("writing to a terminal", func() {
		_, err := o.file.Write(rest)
		done(err)
	}))
}

// abandon returns once nothing is being written.
func (o *output) abandon() {
	_ = o.file.SetWriteDeadline(time.Now())
	o.finishing.Wait()
	_ = o.file.SetWriteDeadline(time.Time{})
}
