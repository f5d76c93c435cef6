// Package home names the folder that one server owns, and the files in it.
package home

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Home is the absolute path of a server's folder.
type Home string

// Find picks the home from the --home flag, RAGTIME_HOME, RAGTIME_SOCKET or the default, in that order.
func Find(flag string) (Home, error) {
	dir := flag
	if dir == "" {
		dir = os.Getenv("RAGTIME_HOME")
	}
	if socket := os.Getenv("RAGTIME_SOCKET"); dir == "" && socket != "" {
		dir = filepath.Dir(socket)
	}
	// A shell leaves the tilde in --home=~/x and in a quoted variable.
	if rest, tilde := strings.CutPrefix(cmp.Or(dir, "~/.ragtime"), "~/"); tilde {
		user, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w: set RAGTIME_HOME", err)
		}
		dir = filepath.Join(user, rest)
	}
	dir, err := filepath.Abs(dir)
	return Home(dir), err
}

// Path joins names under the home.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// Config is the optional settings file.
func (h Home) Config() string { return h.Path("config.yaml") }

// Rules is the folder of the user's rules.
func (h Home) Rules() string { return h.Path("rules") }

// Database is the SQLite file.
func (h Home) Database() string { return h.Path("ragtime.db") }

// Logs is the folder of the server's log and of each session's output and trace.
func (h Home) Logs() string { return h.Path("logs") }

// ServerLog is the server's own log.
func (h Home) ServerLog() string { return h.Path("logs", "server.log") }

// Socket is where the server listens.
func (h Home) Socket() string { return h.Path("ragtime.sock") }

// Mount is the mount point of the tree.
func (h Home) Mount() string { return h.Path("fs") }

// Prepare creates the home if need be and makes it the user's alone.
func (h Home) Prepare() error {
	if limit := len(syscall.RawSockaddrUnix{}.Path) - 1; len(h.Socket()) > limit {
		return fmt.Errorf("%s is longer than the %d bytes that a socket's path may have: choose a shorter RAGTIME_HOME", h.Socket(), limit)
	}
	if err := h.claim(); err != nil {
		return fmt.Errorf("cannot use %s as the home: %w; mend that, or set RAGTIME_HOME to another folder", h, err)
	}
	return nil
}

func (h Home) claim() error {
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return err
	}
	info, err := os.Stat(string(h))
	if err != nil {
		return err
	}
	if int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() || info.Mode()&fs.ModeSticky != 0 {
		return fmt.Errorf("it belongs to another user or is shared")
	}
	if err := h.checkVacant(); err != nil {
		return err
	}
	if mode := info.Mode().Perm(); mode&0o077 != 0 {
		if err := os.Chmod(string(h), mode&0o700); err != nil {
			return err
		}
	}
	for _, dir := range []string{h.Rules(), h.Logs()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	// The lock marks the folder as a home, whatever is put in it before a server has run.
	lock, err := os.OpenFile(h.Path(serverLock), os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return lock.Close()
}

// checkVacant keeps a first start from replacing or hiding the files of a folder that has another use.
func (h Home) checkVacant() error {
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	used := func() bool { return exists(h.Path(serverLock)) || exists(h.Database()) }
	if used() { // and its mount, which may be dead, is not to be touched
		return nil
	}
	for _, dir := range []string{h.Bin(), h.Mount()} {
		if entries, _ := os.ReadDir(dir); len(entries) > 0 && !used() { // another rt may have just started
			return fmt.Errorf("%s has files that are not Ragtime's", dir)
		}
	}
	return nil
}
