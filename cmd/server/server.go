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
	"ragtime/tui/keymap"
)

// part starts one piece of the server and fills in its field of the App.
type part func(*app.App) (stop func(), err error)

// Run serves a home until `rt stop` or a signal. It closes the standard error that it was given when it is ready,
// and otherwise leaves the reason for its caller to print there.
func Run(h home.Home, table command.Table) error {
	if err := h.Prepare(); err != nil {
		return err
	}
	lock, err := h.LockServer(30 * time.Second) // a server that is stopping may still hold it
	if err != nil {
		return err
	}
	defer lock.Close()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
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
	settings, stopFollowing, err := config.Follow(h.Config(), keymap.Check(table))
	if err != nil {
		return err
	}
	defer stopFollowing()

	// Listening comes first so that a restored pane's rt waits for this server and does not start another.
	listener, err := listen(h.Socket())
	if err != nil {
		return err
	}
	defer listener.Close()
	a := &app.App{Home: h, Log: log, Config: settings, Started: time.Now()}
	for _, start := range parts() {
		stopPart, err := start(a)
		if err != nil {
			a.Log.Error("cannot start", "error", err)
			return err
		}
		defer stopPart()
	}
	stopWatching, err := h.WatchRemoval(func(path string) {
		a.Log.Error("stopping, because a file of the home is gone", "path", path)
		stop()
	})
	if err != nil {
		return err
	}
	defer stopWatching()
	a.Log.Info("started", "pid", os.Getpid(), "version", app.Version())
	ready = true
	starter.Close()
	(&socket{app: a, table: table, stop: stop}).serve(ctx, listener)
	a.Log.Info("stopping")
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
