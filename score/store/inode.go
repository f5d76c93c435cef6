package store

import "golang.org/x/sys/unix"

// inode tells a file from any other that has had its name.
type inode struct{ device, number uint64 }

func statInode(path string) (inode, error) {
	var info unix.Stat_t
	err := unix.Stat(path, &info)
	return inode{uint64(info.Dev), info.Ino}, err //nolint:unconvert // Dev is narrower on macOS
}
