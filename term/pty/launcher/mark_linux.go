//go:build !likemac

package launcher

import "syscall"

// MarkLimit is RLIMIT_LOCKS, the limit on file locks. Linux has not enforced it since 2.4.25, yet hands it down
// through every fork and exec, and it needs neither a cgroup nor a process that stays behind to adopt orphans.
const MarkLimit = 10

// SetMark keeps a mark as this process's soft limit.
func SetMark(mark uint64) {
	var limit syscall.Rlimit
	if mark != 0 && syscall.Getrlimit(MarkLimit, &limit) == nil {
		limit.Cur = mark
		// Under a lower hard limit, a tree is known by session and descent alone.
		_ = syscall.Setrlimit(MarkLimit, &limit)
	}
}
