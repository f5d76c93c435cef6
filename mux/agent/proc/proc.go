// Package proc asks the kernel about other processes: who their parents are,
// and when they end.
package proc

import (
	"iter"
	"strings"
)

// Process describes a running process.
type Process struct {
	PID    int
	Parent int
	Name   string
	// Born tells this process from a later one with the same id.
	Born uint64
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

// Getenv returns a variable of the environment that a process started with.
func Getenv(pid int, key string) string {
	for entry := range strings.SplitSeq(environ(pid), "\x00") {
		if value, ok := strings.CutPrefix(entry, key+"="); ok {
			return value
		}
	}
	return ""
}
