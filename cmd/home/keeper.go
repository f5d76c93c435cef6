package home

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A keeper outlives upgrades, so the names and the meaning of what is in this file never change.

// The keeper locks these bytes of its lock file. Unlike with flock, others can ask who has one without taking it.
const (
	keeperRuns = 0
	serverDue  = 1 // a server runs, or is on its way
)

// KeeperLock is the keeper's lock file.
func (h Home) KeeperLock() string { return h.Path("keeper.lock") }

func lockOn(at int64, kind int16) *unix.Flock_t {
	return &unix.Flock_t{Type: kind, Whence: io.SeekStart, Start: at, Len: 1}
}

// LockKeeper makes this process the home's keeper until it ends. With due it says whether a server is worth waiting for.
func (h Home) LockKeeper() (due func(bool), err error) {
	fd, err := unix.Open(h.KeeperLock(), unix.O_CREAT|unix.O_RDWR|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write in the home: %w", err)
	}
	take := func(at int64, kind int16) error { return unix.FcntlFlock(uintptr(fd), unix.F_SETLK, lockOn(at, kind)) }
	// One that has just died may have it for a moment more.
	for giveUp := time.Now().Add(2 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		if err = take(keeperRuns, unix.F_WRLCK); err == nil {
			break
		} else if time.Now().After(giveUp) {
			return nil, fmt.Errorf("another keeper holds %s: %w", h.KeeperLock(), err)
		}
	}
	return func(due bool) {
		kind := int16(unix.F_UNLCK)
		if due {
			kind = unix.F_WRLCK
		}
		_ = take(serverDue, kind) // nobody else locks it
	}, nil
}

// Keeper reports whether a keeper runs. From another pid namespace, its pid is 0. The keeper itself must not ask.
func (h Home) Keeper() (pid int, runs bool) { return h.holder(keeperRuns) }

// ServerIsDue reports whether the keeper has a server, or is starting one.
func (h Home) ServerIsDue() bool {
	_, due := h.holder(serverDue)
	return due
}

func (h Home) holder(at int64) (pid int, held bool) {
	file, err := os.Open(h.KeeperLock())
	if err != nil {
		return 0, false
	}
	defer file.Close()
	lock := lockOn(at, unix.F_WRLCK)
	if unix.FcntlFlock(file.Fd(), unix.F_GETLK, lock) != nil || lock.Type == unix.F_UNLCK {
		return 0, false
	}
	return int(lock.Pid), true
}

// startPipe carries the outcome of a start to the rt that asked for it. Unlike a file it works on a full
// disk, and unlike a socket it is no way in for a program that may not write in the home.
func (h Home) startPipe() string { return h.Path("start.pipe") }

// ExpectStart is for the holder of LockStart. Once a server has been asked for, outcome waits for ReportStart.
func (h Home) ExpectStart() (outcome func() error, done func(), err error) {
	if err := unix.Mkfifo(h.startPipe(), 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, nil, fmt.Errorf("cannot write in the home: %w", err)
	}
	pipe, err := os.OpenFile(h.startPipe(), os.O_RDWR, 0)
	if err != nil {
		return nil, nil, err
	}
	return func() error {
		failure, err := bufio.NewReader(pipe).ReadString(0)
		if err != nil || failure == "\x00" {
			return err
		}
		return errors.New(strings.TrimSuffix(failure, "\x00"))
	}, func() { pipe.Close(); os.Remove(h.startPipe()) }, nil
}

// ReportStart says why the server did not start, or with "" that it serves. Nobody need be listening.
func (h Home) ReportStart(failure string) {
	if fd, err := unix.Open(h.startPipe(), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		_, _ = unix.Write(fd, append([]byte(failure), 0))
		unix.Close(fd)
	}
}
