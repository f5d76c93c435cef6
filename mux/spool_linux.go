//go:build !likemac

package mux

import (
	"os"

	"golang.org/x/sys/unix"
)

// memoryFile is a file that has no name, and needs no room on a disk.
func memoryFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("spool", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "spool"), nil
}
