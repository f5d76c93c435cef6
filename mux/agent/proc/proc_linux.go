package proc

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Find describes the process or thread with this id.
func Find(pid int) (Process, error) {
	// This runs for every write to the mount, where os.ReadFile's extra system
	// calls would show.
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return Process{}, fmt.Errorf("process %d: %w", pid, err)
	}
	defer unix.Close(fd)
	var buf [512]byte
	n, err := unix.Read(fd, buf[:])
	if err != nil {
		return Process{}, fmt.Errorf("process %d: %w", pid, err)
	}
	stat := string(buf[:n])
	open, end := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[end+1:])
	const parentField, startField = 1, 19
	if open < 0 || len(fields) <= startField {
		return Process{}, fmt.Errorf("process %d: unreadable status", pid)
	}
	parent, _ := strconv.Atoi(fields[parentField])
	born, _ := strconv.ParseUint(fields[startField], 10, 64)
	return Process{PID: pid, Parent: parent, Name: stat[open+1 : end], Born: born}, nil
}

func environ(pid int) string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return string(data)
}

// OnExit calls f, on a goroutine of its own, when a process ends. The process
// need not be a child.
func OnExit(pid int, f func()) (cancel func(), err error) {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return nil, fmt.Errorf("watch process %d: %w", pid, err)
	}
	return whenReadable(fd, f)
}
