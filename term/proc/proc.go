// Package proc asks the kernel about other processes: what they are, who their
// parents are, and when they end. Nothing else in the program reads /proc.
package proc

import (
	"iter"
	"slices"
	"strings"
)

// Process describes a running process.
type Process struct {
	PID    int
	Parent int
	// Session is the id of its terminal session.
	Session int
	// Born tells this process from a later one with the same id.
	Born uint64
	// Foreground is true if the process runs and has its terminal.
	Foreground bool
	// Dead is true if it has ended and is not yet reaped.
	Dead bool
}

// Lineage yields the process and then its ancestors, short of init.
func Lineage(pid int) iter.Seq[Process] {
	return func(yield func(Process) bool) {
		for next := pid; next > 1; {
			p, err := Find(next)
			if err != nil || !yield(p) {
				return
			}
			next = p.Parent
		}
	}
}

// Foreground yields the processes that have the terminal of a session's leader, parents first.
func Foreground(leader int) iter.Seq[Process] {
	return func(yield func(Process) bool) {
		for todo := []int{leader}; len(todo) > 0 && leader != 0; todo = todo[1:] {
			p, err := Find(todo[0])
			if err != nil || p.Session != leader {
				continue
			}
			if p.Foreground && !yield(p) {
				return
			}
			todo = append(todo, Children(p.PID)...)
		}
	}
}

// Environ returns the environment that a process started with.
func Environ(pid int) []string { return strings.Split(environ(pid), "\x00") }

// Getenv returns one variable of an environment. The last entry counts, as it does for os/exec.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Caller returns the program that ran a process, looking through `sh -c` and
// subshells but never past the process with the id last.
func Caller(pid, last int) (caller Process, argv []string, ok bool) {
	for p := range Lineage(pid) {
		if p.PID != pid {
			args := Args(p.PID)
			if ok && (len(args) < 2 || !slices.Equal(args, argv)) {
				break
			}
			if ok || !runsOneLine(args) || p.PID == last {
				caller, argv, ok = p, args, true
			}
		}
		if p.PID == last || ok && !isShell(argv) {
			break
		}
	}
	return caller, argv, ok
}

func isShell(argv []string) bool { return len(argv) > 0 && strings.HasSuffix(argv[0], "sh") }

func runsOneLine(argv []string) bool {
	isDashC := func(arg string) bool {
		return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
	}
	return len(argv) > 2 && isShell(argv) && slices.ContainsFunc(argv[1:3], isDashC)
}

// Descends reports whether a process is the ancestor, or comes from it.
func Descends(pid, ancestor int) bool {
	for p := range Lineage(pid) {
		if p.PID == ancestor {
			return true
		}
	}
	return false
}

// Is reports whether two descriptions are of one process.
func (p Process) Is(other Process) bool { return p.PID == other.PID && p.Born == other.Born }

// Runs reports whether the process is still there.
func (p Process) Runs() bool {
	now, err := Find(p.PID)
	return err == nil && now.Is(p) && !now.Dead
}
