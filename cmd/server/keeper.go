package server

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"ragtime/cmd/app"
	"ragtime/cmd/home"
	"ragtime/term/keeper"
	"ragtime/term/pty"
)

// Keep is the home's keeper. server is the pid of the server that has started it, or 0.
func Keep(h home.Home, server int) error {
	stop := func(string) { _ = syscall.Kill(os.Getpid(), keeper.Stop) }
	err := keeper.Run(keeper.Options{
		Installed: h.Installed(), Running: h.Program(), Server: server, Report: h.ReportStart,
		Args:   []string{"server", "--home", string(h), "--kept"}, // every later server must take these
		Owners: []pty.Owner{pty.NewOwner(h.Logs()), pty.NewOwner(h.Path("jobs"))},
		Claim: func() (due func(bool), err error) {
			if due, err = h.LockKeeper(); err == nil {
				_, err = home.WatchRemoval(stop, h.KeeperLock())
			}
			return due, err
		},
	})
	if err != nil && server == 0 {
		h.ReportStart(err.Error())
	}
	return err
}

func openKeeper(h home.Home, kept bool) (*keeper.Link, error) {
	return keeper.Open(kept, func() *exec.Cmd {
		program := h.Program()
		if _, err := os.Stat(program); errors.Is(err, os.ErrNotExist) { // as before a home's first server
			if program, err = os.Executable(); err != nil {
				slog.Error("cannot find this program", "error", err)
			}
		}
		return exec.Command(program, "keeper", "--home", string(h), "--server", strconv.Itoa(os.Getpid()))
	})
}

func reportCrash(a *app.App) (stop func(), err error) {
	if how := a.Keeper.Crash; how != "" {
		a.Log.Error("the last server crashed", "how", how)
		a.Notify("", "", fmt.Sprintf("the server crashed (%s) and is back, with every pane; its log is %s", how, a.Home.ServerLog()))
	}
	return func() {}, nil
}
