//go:build darwin || likemac

package proc

import "os"

// Paths returns what a process is using, as far as is known here: its current directory.
func Paths(pid int) []string { return []string{Dir(pid)} }

// IsIn reports whether a path may lead to a process's current directory.
func IsIn(_ int, dir string) bool {
	_, err := os.Stat(dir)
	return err == nil
}

// Program is Name, which here gives a script's interpreter already.
func Program(pid int) string { return Name(pid) }
