package home

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"ragtime/term/watch"
)

// Installed is a link to the rt that last asked for a server. An upgrade replaces what it leads to, and not Program.
func (h Home) Installed() string { return h.Path("installed") }

// SetInstalled points Installed at this program. In a pane that is only the home's own copy, and the link stays.
func (h Home) SetInstalled() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Some package managers upgrade by pointing a link elsewhere, so the name that was typed is the better one.
	if typed, err := exec.LookPath(os.Args[0]); err == nil && sameFile(typed, self) {
		if self, err = filepath.Abs(typed); err != nil {
			return err
		}
	}
	was, _ := os.Readlink(h.Installed())
	if _, gone := os.Stat(h.Installed()); gone == nil && (was == self || sameFile(filepath.Dir(self), h.Bin())) {
		return nil
	}
	if err := renameio.Symlink(self, h.Installed()); err != nil {
		return fmt.Errorf("cannot write in the home: %w", err)
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Outdated reports whether another rt has been installed since the server started.
func (h Home) Outdated() bool {
	installed, errInstalled := os.Stat(h.Installed())
	running, errRunning := os.Stat(h.Program())
	return errInstalled == nil && errRunning == nil && !sameBuild(installed, running)
}

// WatchInstalled calls changed when Outdated may have.
func (h Home) WatchInstalled(changed func()) (stop func()) {
	path, err := os.Readlink(h.Installed())
	if err != nil { // the server was started by hand
		return func() {}
	}
	const settle = 300 * time.Millisecond // an install takes several steps
	if stop, err = watch.Saves(path, nil, settle, changed); err != nil {
		slog.Warn("an upgrade will go unnoticed", "error", err)
		return func() {}
	}
	return stop
}
