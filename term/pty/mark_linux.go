//go:build !likemac

package pty

import "golang.org/x/sys/unix"

// Marks says whether this system keeps a Mark.
const Marks = true

// setMark keeps the mark as the soft limit on file locks. Linux has not enforced
// that limit since 2.4.25, yet hands it down through every fork and exec, and
// it needs neither a cgroup nor a process that stays behind to adopt orphans.
func setMark(mark Mark) {
	var limit unix.Rlimit
	if mark != 0 && unix.Getrlimit(unix.RLIMIT_LOCKS, &limit) == nil {
		limit.Cur = uint64(mark)
		// Under a lower hard limit, a tree is known by session and descent alone.
		_ = unix.Setrlimit(unix.RLIMIT_LOCKS, &limit)
	}
}

// MarkOf returns the mark of a process or thread, or 0 if it has none.
func MarkOf(pid int) Mark {
	var limit unix.Rlimit
	if pid <= 0 || unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) != nil || limit.Cur>>61 != 1 {
		return 0
	}
	return Mark(limit.Cur)
}
