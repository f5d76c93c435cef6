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
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	const state, parent, group, terminalGroup, started = 0, 1, 2, 5, 19
	if len(fields) <= started {
		return Process{}, fmt.Errorf("process %d: unreadable status", pid)
	}
	p := Process{PID: pid, Foreground: fields[group] == fields[terminalGroup] && fields[state] != "T" && fields[state] != "Z"}
	p.Parent, _ = strconv.Atoi(fields[parent])
	p.Born, _ = strconv.ParseUint(fields[started], 10, 64)
	return p, nil
}

// Args returns a process's command line.
func Args(pid int) []string {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.Split(strings.TrimRight(string(data), "\x00"), "\x00")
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
