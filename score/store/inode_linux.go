package store

import "golang.org/x/sys/unix"

// inodeOf asks for no timestamp. Once one has been read, Linux stamps the file's next
// write afresh, and the sync after that can have to write the inode too.
func inodeOf(path string) (inode, error) {
	var info unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_INO, &info) != nil {
		return statInode(path) // some sandboxes have no statx
	}
	return inode{unix.Mkdev(info.Dev_major, info.Dev_minor), info.Ino}, nil
}
