//go:build !likemac

package pty

import (
	"golang.org/x/sys/unix"

	"ragtime/term/pty/launcher"
)

// Marks says whether this system keeps a Mark.
const Marks = true

// MarkOf returns the mark of a process or thread, or 0 if it has none.
func MarkOf(pid int) Mark {
	var limit unix.Rlimit
	if pid <= 0 || unix.Prlimit(pid, launcher.MarkLimit, nil, &limit) != nil || limit.Cur>>61 != 1 {
		return 0
	}
	return Mark(limit.Cur)
}
