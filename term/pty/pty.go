// Package pty runs a process on a pseudo-terminal, and ends its whole tree.
//
// Importing the package lets the program act as its own launcher: see the package of that name.
package pty

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"ragtime/term/proc"
)

// Command says what to run.
type Command struct {
	Argv       []string // Argv[0] is looked up in Env's PATH, from Dir
	Env        []string
	Dir        string
	Cols, Rows int
	Mark       Mark
	Parent     Parent // this process if nil
}

// Process is a command that runs as the leader of a new session.
type Process struct {
	tty    string
	pid    int
	wait   func() Exit
	master *os.File
	conn   syscall.RawConn
	input  inputQueue
	reaped atomic.Bool
}

// Start returns once the command runs, or with the reason why it cannot. The
// caller must then call Run.
func Start(command Command) (*Process, error) {
	if len(command.Argv) == 0 {
		return nil, errors.New("there is no command to run")
	}
	p, tty, err := open(command.Cols, command.Rows)
	if err != nil {
		return nil, fmt.Errorf("open a pseudo-terminal: %w", err)
	}
	defer tty.Close()
	p.tty = tty.Name()
	if p.pid, p.wait, err = launch(command, Child{Input: tty, Output: tty, Master: p.master}); err != nil {
		return nil, errors.Join(err, p.master.Close())
	}
	return p, nil
}

// Adopt takes over a command that another process has started. The caller must then call Run.
func Adopt(master *os.File, tty string, pid int, wait func() Exit) (p *Process, err error) {
	p = &Process{tty: tty, pid: pid, wait: wait, master: master}
	p.conn, err = master.SyscallConn()
	return p, err
}

// Duplicate returns a descriptor for a file, and unlike Fd leaves it non-blocking.
func Duplicate(file *os.File) (fd int, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(closed, err)
}

func open(cols, rows int) (*Process, *os.File, error) {
	blocking, tty, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	// The runtime polls only files that are non-blocking when it adopts them.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, errors.Join(err, tty.Close())
	}
	err = errors.Join(unix.SetNonblock(fd, true), enableUTF8(int(tty.Fd())))
	p := &Process{master: os.NewFile(uintptr(fd), "pty")}
	if err == nil {
		p.conn, err = p.master.SyscallConn()
	}
	if err != nil {
		return nil, nil, errors.Join(err, tty.Close(), p.master.Close())
	}
	p.Resize(cols, rows)
	return p, tty, nil
}

// enableUTF8 makes backspace erase a whole character in line-buffered input.
func enableUTF8(tty int) error {
	modes, err := unix.IoctlGetTermios(tty, getTermios)
	if err != nil {
		return err
	}
	modes.Iflag |= unix.IUTF8
	return unix.IoctlSetTermios(tty, setTermios, modes)
}

// PID is the process id of the command.
func (p *Process) PID() int { return p.pid }

// TTY is the path of the command's terminal.
func (p *Process) TTY() string { return p.tty }

// Resize sets the terminal's size. It does nothing once the process has ended.
func (p *Process) Resize(cols, rows int) {
	_ = p.conn.Control(func(fd uintptr) {
		_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// Size is the terminal's, or zero once the process has ended.
func (p *Process) Size() (cols, rows int) {
	_ = p.conn.Control(func(fd uintptr) {
		if size, err := unix.IoctlGetWinsize(int(fd), unix.TIOCGWINSZ); err == nil {
			cols, rows = int(size.Col), int(size.Row)
		}
	})
	return cols, rows
}

// Job describes the process that has the terminal. Fields that the system
// withholds, as it does for another user's process, are empty.
type Job struct {
	PID  int
	Name string
	Dir  string
}

// Foreground describes the leader of the foreground process group, or the
// command itself if that leader has gone.
func (p *Process) Foreground() Job {
	group := 0
	_ = p.conn.Control(func(fd uintptr) { group, _ = unix.IoctlGetInt(int(fd), unix.TIOCGPGRP) })
	if name := proc.Name(group); group > 0 && name != "" {
		return Job{group, name, proc.Dir(group)}
	}
	return Job{p.PID(), proc.Name(p.PID()), p.Dir()}
}

// Dir is the command's own current directory, or "" if it cannot be told.
func (p *Process) Dir() string { return proc.Dir(p.PID()) }

// IsIn reports whether a path leads to the command's current directory. What
// Dir returns does not, once that is deleted or its filesystem unmounted.
// Unlike Dir, it looks the path up, and so may wait on a filesystem.
func (p *Process) IsIn(dir string) bool { return proc.IsIn(p.PID(), dir) }
