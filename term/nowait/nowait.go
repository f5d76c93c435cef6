// Package nowait reads and writes non-blocking terminals without telling Go's scheduler.
//
// An ordinary system call in an idle process wakes the runtime's monitor thread, in case the call blocks. That
// costs more than the call, and is paid for every key and every line of output. These calls cannot block.
package nowait

import (
	"errors"
	"io"
	"os"
	"syscall"
)

// ReadFile is f.Read for a file that the poller knows. It waits there, and obeys deadlines and Close.
func ReadFile(f *os.File, p []byte) (n int, err error) {
	conn, err := f.SyscallConn()
	if err != nil {
		return 0, err
	}
	waitErr := conn.Read(func(fd uintptr) bool {
		for n, err = Read(int(fd), p); errors.Is(err, syscall.EINTR); {
			n, err = Read(int(fd), p)
		}
		return !errors.Is(err, syscall.EAGAIN)
	})
	if waitErr != nil {
		err = waitErr
	}
	switch {
	case err != nil:
		return 0, &os.PathError{Op: "read", Path: f.Name(), Err: err}
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}
