package client

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/home"
	"ragtime/term/proc"
	"ragtime/term/pty"
)

const patience = time.Minute

// start launches the server, unless another rt got there first, and connects to it.
func start(h home.Home) (*wire.Conn, error) {
	if err := h.Prepare(); err != nil {
		return nil, err
	}
	lock, err := h.LockStart(patience)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if conn, err := dial(h); !errors.Is(err, ErrNoServer) {
		return conn, err
	}
	if err := launch(h); err != nil {
		return nil, fmt.Errorf("cannot start the server: %w", err)
	}
	conn, err := dial(h)
	if err != nil {
		return nil, fmt.Errorf("the server ended as it started; see %s", h.ServerLog())
	}
	return conn, nil
}

// launch runs `rt server` in a session of its own. The server closes its standard error once it is
// ready, so whatever can be read there is the reason why it is not.
func launch(h home.Home) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	pty.CloseOnExecAll() // or the server would hold its starter's pipes and locks for life
	server := exec.Command(self, "server", "--home", string(h))
	server.Dir = "/"
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stderr, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	complaint, _ := io.ReadAll(stderr)
	go func() { _ = server.Wait() }()
	if len(complaint) > 0 {
		return errors.New(strings.TrimSpace(strings.TrimPrefix(string(complaint), "rt: ")))
	}
	return nil
}

// Stop ends the server, of whatever version, and returns when it is gone.
func Stop(h home.Home) error {
	conn, err := dial(h)
	if err != nil {
		return err
	}
	defer conn.Close()
	gone := make(chan struct{})
	pid, _ := conn.Peer() // dial has checked it
	if cancel, err := proc.OnExit(pid, func() { close(gone) }); err == nil {
		defer cancel()
	} else { // as from another pid namespace; the lock must do
		close(gone)
	}
	_ = conn.Send(wire.Stop, nil) // it fails only if the server is ending anyway
	lock, err := h.LockServer(patience)
	if err != nil {
		return err
	}
	lock.Close()
	select {
	case <-gone: // it keeps its log open for a moment after the lock
		return nil
	case <-time.After(patience):
		return fmt.Errorf("the server, pid %d, has stopped serving but does not exit; see %s", pid, h.ServerLog())
	}
}
