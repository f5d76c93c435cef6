package server

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/tui"
	"ragtime/tui/outer"
)

// clients are the attached terminals of this process's server.
var clients tui.Clients

// attach shows the UI on the caller's terminal, with the named pane in front if there is one.
func attach(call *command.Call, caller *remote, name string) (err error) {
	panes := call.App.Mux
	var pane *mux.Pane
	if name != "" {
		if pane, err = panes.Find(name); err != nil {
			return err
		}
	}
	if calledFromPane(call) {
		if pane == nil {
			return errors.New("this is already a pane of Ragtime, and rt does not nest; `rt sh` opens another window")
		}
		return clients.Show(pane)
	}
	if call.Caller.Getenv("TERM") == "dumb" {
		return errors.New("TERM is dumb, and the UI needs a terminal that can move its cursor")
	}
	terminal, err := caller.borrowTerminal()
	if err != nil {
		return err
	}
	defer terminal.Close()
	if err := panes.EnsureWindow(mux.Spec{Dir: call.Caller.Cwd, Env: call.Caller.Env}); err != nil {
		return err
	}
	spare, err := duplicate(terminal)
	if err != nil {
		return err
	}
	defer unix.Close(spare)
	ending, err := tui.Run(call.Context, tui.Options{
		App: call.App, Commands: call.Commands, Clients: &clients,
		Terminal: terminal, Resized: caller.resized, Caller: call.Caller, Pane: pane,
	})
	// The caller restores its terminal too, but it may have been killed; and what is printed next must come after.
	_, _ = unix.Write(spare, []byte(outer.Leave))
	_ = unix.SetNonblock(spare, false)
	if err == nil {
		call.Printf("[%s]\r\n", ending)
	}
	return err
}

// calledFromPane goes by ancestry where the system tells it, and by the environment elsewhere.
func calledFromPane(call *command.Call) bool {
	id := call.Caller.Getenv("RAGTIME_SHELL_ID")
	return id != "" && call.App.Mux.Pane(id) != nil || call.App.Mux.PaneOf(call.Caller.PID) != nil
}

func duplicate(file *os.File) (fd int, err error) {
	raw, err := file.SyscallConn()
	if err != nil {
		return 0, err
	}
	closed := raw.Control(func(original uintptr) { fd, err = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(closed, err)
}
