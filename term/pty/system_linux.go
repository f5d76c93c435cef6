package pty

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	setTermios = unix.TCSETS
)

// executable still works after an upgrade has replaced the file.
func executable() (string, error) { return "/proc/self/exe", nil }

// wear keeps the mark as the soft limit on file locks. Linux has not enforced
// that limit since 2.4.25, yet hands it down through every fork and exec, and
// it needs neither a cgroup nor a process that stays behind to adopt orphans.
func wear(mark Mark) {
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

// processTable lists the processes that are not yet dead.
func processTable() []processInfo {
	entries, _ := os.ReadDir("/proc")
	var table []processInfo
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile(procPath(pid, "stat"))
		// After the name, which may hold anything: state, parent, group, session.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		const threads = 17
		if len(fields) <= threads || fields[0] == "Z" && fields[threads] == "1" {
			continue
		}
		parent, _ := strconv.Atoi(fields[1])
		session, _ := strconv.Atoi(fields[3])
		table = append(table, processInfo{pid, parent, session, MarkOf(pid)})
	}
	return table
}

func processName(pid int) string {
	name, _ := os.ReadFile(procPath(pid, "comm"))
	return strings.TrimSuffix(string(name), "\n")
}

func processDir(pid int) string {
	dir, _ := os.Readlink(procPath(pid, "cwd"))
	return strings.TrimSuffix(dir, " (deleted)")
}

func processIsIn(pid int, dir string) bool {
	var named, actual unix.Statx_t
	const flags = unix.AT_STATX_DONT_SYNC // an unmounted filesystem may never answer
	return unix.Statx(unix.AT_FDCWD, dir, flags, unix.STATX_INO, &named) == nil &&
		unix.Statx(unix.AT_FDCWD, procPath(pid, "cwd"), flags, unix.STATX_INO, &actual) == nil &&
		named.Ino == actual.Ino && named.Dev_major == actual.Dev_major && named.Dev_minor == actual.Dev_minor
}

func procPath(pid int, file string) string { return "/proc/" + strconv.Itoa(pid) + "/" + file }
