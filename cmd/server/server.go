// Package server wires the parts together in one process and answers the socket.
package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/cmd/home"
	"ragtime/cmd/home/config"
	"ragtime/term/keeper"
	"ragtime/term/pty"
	"ragtime/term/rescue"
	"ragtime/tui/keymap"
)

// part starts one piece of the server and fills in its field of the App.
type part func(*app.App) (stop func(), err error)

// Why a server ends. Only a stop ends the panes: after anything else, the next server takes them up.
var (
	errStopping   = errors.New("the server has stopped")
	errRestarting = errors.New("the server was restarted before the command had finished")
)

// Run serves a home until it is stopped or restarted. It closes the standard error that it was given when it is
// ready, and otherwise leaves the reason for its caller to print there. kept says that a keeper has started it.
func Run(h home.Home, table command.Table, kept bool) error {
	pty.CloseOnExecAll()
	ctx, end := context.WithCancelCause(context.Background())
	defer end(nil)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, keeper.Restart)
	if err := h.Prepare(); err != nil {
		return err
	}
	lock, err := h.LockServer(30 * time.Second) // a server that is stopping may still hold it
	if err != nil {
		return err
	}
	defer lock.Close()
	log, starter, err := openLog(h.ServerLog())
	if err != nil {
		return err
	}
	ready := false
	defer func() {
		if !ready {
			_ = unix.Dup2(int(starter.Fd()), unix.Stderr)
		}
	}()
	settings, stopFollowing, err := config.Follow(h.Config(), h.Path("last-good-settings"), keymap.Check(table))
	if err != nil {
		return err
	}
	defer stopFollowing()

	link, err := openKeeper(h, kept)
	if err != nil {
		return err
	}
	stop := func() {
		link.Stop() // first, so that nobody waits for another server
		end(errStopping)
	}
	a := &app.App{Home: h, Log: log, Config: settings, Keeper: link, Started: time.Now()}
	for _, start := range parts() {
		stopPart, err := start(a)
		if err != nil {
			a.Log.Error("cannot start", "error", err)
			return err
		}
		defer stopPart()
	}
	// What the server stored after that would be in no file, and a second server could start.
	stopWatching, err := home.WatchRemoval(func(path string) {
		a.Log.Error("stopping, because a file of the home is gone", "path", path)
		stop()
	}, h.ServerLock(), h.Database())
	if err != nil {
		return err
	}
	defer stopWatching()
	listener, err := listen(h.Socket()) // until now, callers have known from the keeper to wait
	if err != nil {
		return err
	}
	defer listener.Close()
	rescue.Go("signals", func() {
		for received := range signals {
			if received == keeper.Restart {
				end(errRestarting)
			} else {
				stop()
			}
		}
	})
	a.Log.Info("started", "pid", os.Getpid(), "version", app.Version())
	ready = true
	starter.Close()
	link.Ready()
	(&socket{app: a, table: table, stop: stop}).serve(ctx, listener)
	a.Log.Info("stopping", "for a restart", !link.Stopping())
	return nil
}

func listen(path string) (*net.UnixListener, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) { // left by a crash
		return nil, fmt.Errorf("cannot write in the home: %w", err)
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return nil, err
	}
	return listener, os.Chmod(path, 0o600)
}
