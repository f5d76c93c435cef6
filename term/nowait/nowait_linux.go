package nowait

import (
	"syscall"
	"unsafe"
)

// Read is syscall.Read.
func Read(fd int, p []byte) (int, error) { return call(syscall.SYS_READ, fd, p) }

// Write is syscall.Write.
func Write(fd int, p []byte) (int, error) { return call(syscall.SYS_WRITE, fd, p) }

func call(trap uintptr, fd int, p []byte) (int, error) {
	// A client's terminal is shared with its shell, which may make it blocking. A raw call that blocked would
	// stop every goroutine at the next garbage collection.
	if flags, _, _ := syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETFL, 0); flags&syscall.O_NONBLOCK == 0 {
		if trap == syscall.SYS_READ {
			return syscall.Read(fd, p)
		}
		return syscall.Write(fd, p)
	}
	n, _, errno := syscall.RawSyscall(trap, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
