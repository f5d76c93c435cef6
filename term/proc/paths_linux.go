package proc

import "os"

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
