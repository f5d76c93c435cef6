package fuse

import (
	"syscall"

	"github.com/hanwen/go-fuse/v2/fuse"

	"ragtime/score"
)

// status is the one place where an error becomes an errno.
func status(err error) fuse.Status {
	if err == nil {
		return fuse.OK
	}
	errno := syscall.EIO
	switch score.CodeOf(err) {
	case score.NotFound:
		errno = syscall.ENOENT
	case score.Exists:
		errno = syscall.EEXIST
	case score.Invalid:
		errno = syscall.EINVAL
	case score.Stale:
		errno = syscall.ESTALE
	case score.ReadOnly:
		errno = syscall.EACCES
	case score.Rejected:
		errno = syscall.EPERM
	case score.Busy:
		errno = syscall.EBUSY
	case score.TooLarge:
		errno = syscall.EFBIG
	case score.NoSpace:
		errno = syscall.ENOSPC
	case score.IsDir:
		errno = syscall.EISDIR
	case score.NotDir:
		errno = syscall.ENOTDIR
	case score.Failed:
	}
	return fuse.Status(errno)
}
