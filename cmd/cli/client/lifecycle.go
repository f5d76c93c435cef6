package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/cli/wire"
	"ragtime/cmd/command"
	"ragtime/cmd/home"
	"ragtime/term/keeper"
	"ragtime/term/proc"
	"ragtime/term/pty"
)

const patience = time.Minute

// errKeeperGone means that the keeper ended with nothing to say, as one does that was already stopping.
var errKeeperGone = errors.New("the keeper ended as it started")

// start has a server started, unless another rt got there first, and connects to it.
func start(ctx context.Context, h home.Home) (*wire.Conn, error) {
	lock, err := lockStart(h)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if conn, err := dial(ctx, h); !errors.Is(err, ErrNoServer) {
		return conn, err
	}
	if err := askForServer(h); err != nil {
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	conn, err := dial(ctx, h)
	if err != nil {
		return nil, fmt.Errorf("the server ended as it started; see %s", h.ServerLog())
	}
	return conn, nil
}

func lockStart(h home.Home) (*os.File, error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	return h.LockStart(patience)
}

// Restart puts this program in the place of the server, or starts one if none runs.
func Restart(h home.Home) error {
	lock, err := lockStart(h)
	if err != nil {
		return err
	}
	defer lock.Close()
	if !isKept(h) {
		if conn, err := connect(h); err == nil {
			conn.Close()
			return errors.New(app.Unkept)
		}
	}
	if err := askForServer(h); err != nil {
		return fmt.Errorf("the new server cannot start: %w", err)
	}
	return nil
}

// askForServer returns when this program serves the home, or with the reason why it does not.
func askForServer(h home.Home) error {
	if err := h.SetInstalled(); err != nil {
		return err
	}
	outcome, done, err := h.ExpectStart()
	if err != nil {
		return err
	}
	defer done()
	reported := make(chan error, 1)
	go func() { reported <- outcome() }()
	if err = askKeeper(h, reported); errors.Is(err, errKeeperGone) {
		err = askKeeper(h, reported)
	}
	return err
}

func askKeeper(h home.Home, reported <-chan error) error {
	gone, err := signalKeeper(h, keeper.Restart)
	if gone == nil && err == nil {
		gone, err = launchKeeper(h)
	}
	if err != nil {
		return err
	}
	select {
	case err := <-reported:
		return err
	case <-time.After(patience):
		return fmt.Errorf("it is not ready after %s; see %s", patience, h.ServerLog())
	case <-gone:
	}
	select {
	case err := <-reported: // its last words
		return err
	case <-time.After(50 * time.Millisecond):
		return errKeeperGone
	}
}

// signalKeeper returns a channel that is closed when the keeper ends, or nil if none runs.
func signalKeeper(h home.Home, signal syscall.Signal) (gone <-chan struct{}, err error) {
	pid, runs := h.Keeper()
	if !runs {
		return nil, nil
	} else if pid <= 0 {
		return nil, errors.New("the keeper is out of this process's reach, as from a container or a sandbox; run this outside it")
	}
	gone = exitOf(pid)
	for _, signal := range []syscall.Signal{signal, syscall.SIGCONT} {
		if err := syscall.Kill(pid, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return nil, fmt.Errorf("cannot reach the keeper, pid %d: %w", pid, err)
		}
	}
	return gone, nil
}

// exitOf is closed when a process has ended, or at once if it cannot be watched.
func exitOf(pid int) <-chan struct{} {
	gone := make(chan struct{})
	if _, err := proc.OnExit(pid, func() { close(gone) }); err != nil {
		close(gone)
	}
	return gone
}

func launchKeeper(h home.Home) (<-chan struct{}, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	pty.CloseOnExecAll() // or it would hold its starter's pipes and locks for life
	process := exec.Command(self, "keeper", "--home", string(h))
	process.Dir, process.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if err := process.Start(); err != nil {
		return nil, err
	}
	gone := make(chan struct{})
	go func() {
		_ = process.Wait() // it reports for itself
		close(gone)
	}()
	return gone, nil
}

// Stop ends the server, of whatever version, with its keeper and every pane, and returns when they are gone.
func Stop(h home.Home) error {
	keeperWas, _ := h.Keeper()
	conn, err := connect(h)
	if errors.Is(err, ErrNoServer) {
		return stopKeeper(h, err)
	} else if err != nil {
		return err
	}
	keeperGone := exitOf(keeperWas)
	if err = stopServer(h, conn); errors.Is(err, ErrNoServer) {
		return stopKeeper(h, nil)
	} else if pid, _ := h.Keeper(); err == nil && pid > 0 && pid == keeperWas { // and not one that has started since
		return stopKeeper(h, nil)
	} else if err == nil && keeperWas > 0 { // it lets go of its lock a moment before it has ended
		return await(keeperGone, "the keeper", h)
	}
	return err
}

func stopKeeper(h home.Home, ifNone error) error {
	gone, err := signalKeeper(h, keeper.Stop)
	if gone == nil {
		return cmp.Or(err, ifNone)
	}
	return await(gone, "the keeper", h)
}

func stopServer(h home.Home, conn *wire.Conn) error {
	defer conn.Close()
	pid, _ := conn.Peer() // connect has checked it
	gone := exitOf(pid)
	_ = conn.Send(wire.Stop, nil) // it fails only if the server is ending anyway
	var result wire.Result
	if frame, err := conn.Receive(); err == nil && json.Unmarshal(frame.Payload, &result) == nil && result.Code != 0 {
		return &command.Exit{Code: result.Code, Message: result.Message}
	} else if err != nil && h.ServerIsDue() { // it crashed, or is making way for the next
		return ErrNoServer
	}
	if pid > 0 {
		return await(gone, "the server", h)
	}
	lock, err := h.LockServer(patience) // from another pid namespace, that must do
	if err == nil {
		lock.Close()
	}
	return err
}

func await(gone <-chan struct{}, what string, h home.Home) error {
	select {
	case <-gone:
		return nil
	case <-time.After(patience):
		return fmt.Errorf("%s was told to stop, but does not exit; see %s", what, h.ServerLog())
	}
}
