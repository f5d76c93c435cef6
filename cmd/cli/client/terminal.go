package client

import (
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/command"
	"ragtime/term/proc"
	"ragtime/tui/outer"
)

// terminal is this process's own. From one server to the next it stays as it is, and keys wait in it.
type terminal struct {
	restore func() // set while it is lent
	leaving atomic.Bool
}

func (t *terminal) giveBack() {
	if t.restore != nil {
		t.restore()
		t.restore = nil
	}
}

// lend hands the terminal to the server, which then reads keys and paints with no relay
// between. What stays here is what only the terminal's own process learns: its signals.
func (t *terminal) lend(conn *wire.Conn) error {
	if t.leaving.Load() { // it was told to between two servers
		return &command.Exit{}
	}
	const fd = 0
	if !term.IsTerminal(fd) {
		return &command.Exit{Code: 1, Message: "standard input is not a terminal: run rt in one (over ssh, use `ssh -t`), or see `rt --help` for what a script can do"}
	}
	if err := reopenDevTTY(fd); err != nil {
		return &command.Exit{Code: 1, Message: "cannot open the terminal behind /dev/tty: " + err.Error()}
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGCONT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT)
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		signal.Stop(signals)
		return &command.Exit{Code: 1, Message: err.Error()}
	}
	t.restore = func() {
		signal.Stop(signals)
		close(signals)
		_ = syscall.SetNonblock(fd, false)
		_, _ = syscall.Write(fd, []byte(outer.Leave))
		_ = term.Restore(fd, cooked)
	}
	go func() {
		for received := range signals {
			switch {
			case received == syscall.SIGCONT: // the shell has had the terminal meanwhile
				_, _ = term.MakeRaw(fd)
				_, _ = syscall.Write(fd, []byte(outer.Enter))
				_ = syscall.SetNonblock(fd, true)
				fallthrough
			case received == syscall.SIGWINCH:
				_ = conn.Send(wire.Resized, nil)
			case t.leaving.Swap(true): // the server did not let go the first time
				conn.Close()
			default: // the server stops painting before it answers
				_ = conn.CloseWrite()
			}
		}
	}()
	return conn.SendTerminal(fd)
}

// reopenDevTTY makes a descriptor fit to lend if it is one of /dev/tty, as in `rt </dev/tty`.
// That is not open for writing, and on macOS is of no use to another session.
func reopenDevTTY(fd int) error {
	var given, alias unix.Stat_t
	if unix.Fstat(fd, &given) != nil || unix.Stat("/dev/tty", &alias) != nil || given.Rdev != alias.Rdev {
		return nil
	}
	path, err := proc.OwnTerminal()
	if err != nil {
		return err
	}
	own, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(own)
	return unix.Dup2(own, fd)
}
