package client

import (
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/term"

	"ragtime/cmd/cli/wire"
	"ragtime/tui/outer"
)

// lendTerminal hands this process's terminal to the server, which then reads keys and paints with no
// relay between. What stays here is what only the terminal's own process learns: its signals.
func lendTerminal(conn *wire.Conn) (giveBack func(), err error) {
	const fd = 0
	if !term.IsTerminal(fd) {
		return nil, errors.New("standard input is not a terminal: run rt in one (over ssh, use `ssh -t`), or see `rt --help` for what a script can do")
	}
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGCONT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT)
	cooked, err := term.MakeRaw(fd)
	if err != nil {
		signal.Stop(signals)
		return nil, err
	}
	giveBack = sync.OnceFunc(func() {
		signal.Stop(signals)
		close(signals)
		_ = syscall.SetNonblock(fd, false)
		_, _ = syscall.Write(fd, []byte(outer.Leave))
		_ = term.Restore(fd, cooked)
	})
	if err := conn.SendTerminal(fd); err != nil {
		giveBack()
		return nil, err
	}
	go func() {
		leaving := false
		for received := range signals {
			switch {
			case received == syscall.SIGCONT: // the shell has had the terminal meanwhile
				_, _ = term.MakeRaw(fd)
				_, _ = syscall.Write(fd, []byte(outer.Enter))
				_ = syscall.SetNonblock(fd, true)
				fallthrough
			case received == syscall.SIGWINCH:
				_ = conn.Send(wire.Resized, nil)
			case leaving: // the server did not let go the first time
				conn.Close()
			default: // the server stops painting before it answers
				leaving = true
				_ = conn.CloseWrite()
			}
		}
	}()
	return giveBack, nil
}
