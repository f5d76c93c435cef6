package pty

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/term/proc"
	"ragtime/term/pty/launcher"
)

// Mark is a label that a command passes on to all its descendants. On Linux
// it stays with them through setsid, a double fork and an emptied environment.
type Mark uint64

const unmarked = ^Mark(0) // as a limit, this is none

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

// Unmark takes the owner's mark off this process. A server has one if what its predecessor left running
// has started it, and all that it runs would pass for a part of that.
func (o Owner) Unmark() {
	if o.Mark(0).covers(MarkOf(os.Getpid())) {
		launcher.SetMark(uint64(unmarked))
	}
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

// End ends every process of the trees, and returns when they are gone. They get SIGHUP, as when a terminal closes.
// Those that stay get SIGTERM after the grace, and SIGKILL after another. The signals come apart because a second one starts
// a program's exit over again in the middle: Vim then deletes the file that holds its unsaved edits, or all of /tmp.
func End(grace time.Duration, trees ...Tree) error {
	alive := members(trees, nil)
	var leaders, others []int
	for _, pid := range alive {
		if slices.ContainsFunc(trees, func(tree Tree) bool { return tree.Leader == pid }) {
			leaders = append(leaders, pid)
		} else {
			others = append(others, pid)
		}
	}
	// A terminal tells only its command, which may end its children in its own way. They must not be leaving already.
	send(leaders, syscall.SIGHUP, syscall.SIGCONT)
	headStart := time.Now().Add(grace / 10)
	for _, pid := range leaders {
		awaitExit(pid, time.Until(headStart))
	}
	send(others, syscall.SIGHUP, syscall.SIGCONT)
	return terminate(trees, outlast(trees, alive, grace), grace)
}

// terminate sends SIGTERM to those alive, and after the grace kills all that the trees have by then.
func terminate(trees []Tree, alive []int, grace time.Duration) error {
	send(alive, syscall.SIGTERM, syscall.SIGCONT)
	alive = outlast(trees, alive, grace)
	if alive = outlast(trees, alive, killPatience, syscall.SIGKILL); len(alive) > 0 {
		return fmt.Errorf("processes %v did not end on SIGKILL", alive)
	}
	return nil
}

// outlast waits for the trees to empty, and returns what is left when its patience ends. It sends the signals at each look.
func outlast(trees []Tree, alive []int, patience time.Duration, signals ...syscall.Signal) []int {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; len(alive) > 0 && time.Now().Before(deadline); pause = min(2*pause, 50*time.Millisecond) {
		send(alive, signals...)
		awaitExit(alive[0], pause)
		alive = members(trees, alive)
	}
	return alive
}

func awaitExit(pid int, patience time.Duration) {
	exited := make(chan struct{})
	cancel, err := proc.OnExit(pid, func() { close(exited) })
	if errors.Is(err, syscall.ESRCH) {
		return
	} else if err == nil {
		defer cancel()
	}
	select {
	case <-exited:
	case <-time.After(patience):
	}
}

// HangUp tells the processes left in an ended command's session that their
// terminal has gone. Those started with nohup or setsid carry on.
func (p *Process) HangUp() {
	for _, pid := range proc.IDs() {
		if session, _ := unix.Getsid(pid); session == p.PID() && pid != p.PID() {
			send([]int{pid}, syscall.SIGHUP, syscall.SIGCONT)
		}
	}
}

func send(pids []int, signals ...syscall.Signal) {
	for _, pid := range pids {
		for _, signal := range signals {
			_ = syscall.Kill(pid, signal) // it may have ended since the look
		}
	}
}

// members finds the live processes of the trees, those known from the last
// look, and all their descendants. It leaves out what we may not signal.
func members(trees []Tree, known []int) []int {
	found := slices.Concat(known, slices.DeleteFunc(proc.IDs(), func(pid int) bool { return !belongs(pid, trees) }))
	seen := map[int]bool{os.Getpid(): true}
	var alive []int
	for i := 0; i < len(found); i++ {
		if pid := found[i]; !seen[pid] {
			seen[pid], found = true, append(found, proc.Children(pid)...)
			if p, err := proc.Find(pid); err == nil && !p.Dead && syscall.Kill(pid, 0) == nil {
				alive = append(alive, pid)
			}
		}
	}
	return alive
}

// belongs is asked of every process on the machine, and so reads no file.
func belongs(pid int, trees []Tree) bool {
	mark := MarkOf(pid)
	session, _ := unix.Getsid(pid)
	return slices.ContainsFunc(trees, func(tree Tree) bool {
		return tree.Mark.covers(mark) || tree.Leader != 0 && session == tree.Leader
	})
}
