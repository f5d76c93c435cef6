//go:build !likemac

package proc

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Paths returns what a process is using: its current directory, its program, and the files that it has open for writing.
func Paths(pid int) []string {
	paths := []string{Dir(pid), link(pid, "exe")}
	for _, fd := range names(path(pid, "fd")) {
		// The link's own mode tells how the file was opened, so the file's filesystem is not touched.
		if info, err := os.Lstat(path(pid, "fd/"+fd)); err == nil && info.Mode()&0o200 != 0 {
			paths = append(paths, link(pid, "fd/"+fd))
		}
	}
	return paths
}

// IsIn reports whether a path leads to a process's current directory.
func IsIn(pid int, dir string) bool {
	var named, actual unix.Statx_t
	const flags = unix.AT_STATX_DONT_SYNC // an unmounted filesystem may never answer
	return unix.Statx(unix.AT_FDCWD, dir, flags, unix.STATX_INO, &named) == nil &&
		unix.Statx(unix.AT_FDCWD, path(pid, "cwd"), flags, unix.STATX_INO, &actual) == nil &&
		named.Ino == actual.Ino && named.Dev_major == actual.Dev_major && named.Dev_minor == actual.Dev_minor
}

// Program is Name, but for a script it gives the interpreter.
func Program(pid int) string {
	name := filepath.Base(link(pid, "exe"))
	if name == "busybox" || name == "coreutils" { // many programs in one file
		return Name(pid)
	}
	return strings.TrimPrefix(name, "gnu") // as Ubuntu installs them
}
