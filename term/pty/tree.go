package pty

import (
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"syscall"
	"time"

	"ragtime/term/proc"
)

// Mark is a label that a command passes on to all its descendants. On Linux
// it stays with them through setsid, a double fork and an emptied environment.
type Mark uint64

// Owner is the part that the marks of one server's commands have in common.
type Owner uint32

// NewOwner derives an Owner from a name that is unique on this machine.
func NewOwner(name string) Owner {
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return Owner(hash.Sum32() >> 3)
}

// Mark returns the mark of one command. To End, serial 0 stands for them all.
func (o Owner) Mark(serial uint32) Mark {
	return 1<<61 | Mark(o)<<32 | Mark(serial) // huge, and yet not "unlimited"
}

func (m Mark) covers(other Mark) bool {
	return m != 0 && (m == other || m == other>>32<<32)
}

// Tree names the processes of one command.
type Tree struct {
	Mark Mark
	// Leader is the command's pid, or 0 once it has ended, since the number
	// may by then be someone else's.
	Leader int
}

// killPatience is how long a process may take to die of SIGKILL.
const killPatience = 3 * time.Second

// End ends every process of the trees, and returns when they are gone. They
// are asked first, and killed if they are still there after the grace.
func End(grace time.Duration, trees ...Tree) error {
	start := time.Now()
	known := map[int]bool{}
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		alive := members(trees, known)
		waited := time.Since(start)
		if len(alive) == 0 {
			return nil
		}
		if waited > grace+killPatience {
			return fmt.Errorf("processes %v did not end on SIGKILL", alive)
		}
		next := map[int]bool{}
		for _, pid := range alive {
			switch {
			case waited >= grace:
				next[pid] = send(pid, syscall.SIGKILL)
			case len(known) == 0: // later ones are the work of exit handlers
				next[pid] = send(pid, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGCONT)
			default:
				next[pid] = true
			}
		}
		known = next
		time.Sleep(pause)
	}
}

// HangUp tells the processes left in an ended command's session that their
// terminal has gone. Those started with nohup or setsid carry on.
func (p *Process) HangUp() {
	for _, process := range proc.All() {
		if process.Session == p.PID() && process.PID != p.PID() {
			send(process.PID, syscall.SIGHUP, syscall.SIGCONT)
		}
	}
}

func send(pid int, signals ...syscall.Signal) (allowed bool) {
	for _, signal := range signals {
		allowed = syscall.Kill(pid, signal) == nil
	}
	return allowed
}

// members finds the live processes of the trees, those known from the last
// look, and all their descendants. It leaves out what we may not signal.
func members(trees []Tree, known map[int]bool) []int {
	var found []int
	children := map[int][]int{}
	for _, process := range proc.All() {
		switch {
		case process.PID == os.Getpid():
		case known[process.PID] || belongs(process, trees):
			found = append(found, process.PID)
		default:
			children[process.Parent] = append(children[process.Parent], process.PID)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return slices.DeleteFunc(found, func(pid int) bool { return !send(pid, 0) })
}

func belongs(p proc.Process, trees []Tree) bool {
	mark := MarkOf(p.PID)
	return slices.ContainsFunc(trees, func(tree Tree) bool {
		return tree.Mark.covers(mark) || tree.Leader != 0 && p.Session == tree.Leader
	})
}
