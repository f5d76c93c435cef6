package proc

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func path(pid int, file string) string { return "/proc/" + strconv.Itoa(pid) + "/" + file }

// read gives "" for a process that has gone or is another user's.
func read(pid int, file string) string {
	data, _ := os.ReadFile(path(pid, file))
	return string(data)
}

// Find describes the process or thread with this id.
func Find(pid int) (Process, error) {
	stat := read(pid, "stat")
	// The name, in brackets, may hold anything.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	const state, parent, group, session, terminalGroup, threads, started = 0, 1, 2, 3, 5, 17, 19
	if len(fields) <= started {
		return Process{}, fmt.Errorf("process %d has gone", pid)
	}
	p := Process{PID: pid, Dead: fields[state] == "Z" && fields[threads] == "1"}
	p.Foreground = fields[group] == fields[terminalGroup] && fields[state] != "T" && fields[state] != "Z"
	p.Parent, _ = strconv.Atoi(fields[parent])
	p.Session, _ = strconv.Atoi(fields[session])
	p.Born, _ = strconv.ParseUint(fields[started], 10, 64)
	return p, nil
}

// IDs lists the processes, also the dead. It costs far less than to Find each.
func IDs() []int { return numbers(names("/proc")) }

// Children lists the processes that any thread of this one has started.
func Children(pid int) (children []int) {
	for _, thread := range names(path(pid, "task")) {
		children = append(children, numbers(strings.Fields(read(pid, "task/"+thread+"/children")))...)
	}
	return children
}

func names(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	found, _ := f.Readdirnames(0)
	return found
}

func numbers(words []string) (found []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			found = append(found, n)
		}
	}
	return found
}

// Name returns the name of a process's program, or "".
func Name(pid int) string { return strings.TrimSuffix(read(pid, "comm"), "\n") }

// Args returns a process's command line.
func Args(pid int) []string {
	return strings.Split(strings.TrimRight(read(pid, "cmdline"), "\x00"), "\x00")
}

func environ(pid int) string { return read(pid, "environ") }

func link(pid int, file string) string {
	target, _ := os.Readlink(path(pid, file))
	return strings.TrimSuffix(target, " (deleted)")
}

// Dir returns a process's current directory, or "".
func Dir(pid int) string { return link(pid, "cwd") }

// OwnTerminal returns a path that opens this process's controlling terminal in a way that other processes can use.
func OwnTerminal() (string, error) { return "/dev/tty", nil }

// OfThread returns the process that a thread is in.
func OfThread(thread int) int {
	_, rest, _ := strings.Cut(read(thread, "status"), "\nTgid:\t")
	field, _, _ := strings.Cut(rest, "\n")
	pid, _ := strconv.Atoi(field)
	return pid
}

// Writes reports whether a process has a file open for writing. It does not touch the file's filesystem.
func Writes(pid int, file string) bool {
	fds, _ := os.ReadDir(path(pid, "fd"))
	return slices.ContainsFunc(fds, func(fd fs.DirEntry) bool {
		if link(pid, "fd/"+fd.Name()) != file {
			return false
		}
		info, err := fd.Info()
		return err == nil && info.Mode()&0o200 != 0
	})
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
