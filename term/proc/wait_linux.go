package proc

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"ragtime/term/rescue"
)

// whenReadable takes over fd and calls f once it can be read. The wait is in
// the runtime's poller, so it holds no thread and cancel ends it.
func whenReadable(fd int, f func()) (cancel func(), err error) {
	if err := unix.SetNonblock(fd, true); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	file := os.NewFile(uintptr(fd), "process")
	conn, err := file.SyscallConn()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	rescue.Go("the end of a process", func() {
		defer file.Close()
		if conn.Read(readable) == nil {
			f()
		}
	})
	return func() { _ = file.Close() }, nil
}

func readable(fd uintptr) bool {
	for {
		n, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		if !errors.Is(err, unix.EINTR) {
			return n > 0
		}
	}
}
