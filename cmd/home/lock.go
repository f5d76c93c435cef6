package home

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"ragtime/term/rescue"
)

const serverLock = "server.lock"

// ServerLock is the file of LockServer.
func (h Home) ServerLock() string { return h.Path(serverLock) }

// LockStart queues the commands that want to start a server, so that only the first does.
// Closing the file releases the lock.
func (h Home) LockStart(patience time.Duration) (*os.File, error) {
	return h.lock("start.lock", patience)
}

// LockServer is held by the server for as long as it lives. The kernel releases it after a crash.
func (h Home) LockServer(patience time.Duration) (*os.File, error) {
	return h.lock(serverLock, patience)
}

func (h Home) lock(name string, patience time.Duration) (*os.File, error) {
	file, err := os.OpenFile(h.Path(name), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write in the home: %w", err)
	}
	locked := make(chan error)
	abandoned := make(chan struct{})
	rescue.Go("waiting for a lock", func() {
		err := error(syscall.EINTR)
		for errors.Is(err, syscall.EINTR) {
			err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
		}
		select {
		case locked <- err:
		case <-abandoned:
			file.Close()
		}
	})
	select {
	case err := <-locked:
		if err != nil {
			file.Close()
			return nil, fmt.Errorf("lock %s: %w", file.Name(), err)
		}
		return file, nil
	case <-time.After(patience):
		close(abandoned)
		return nil, fmt.Errorf("another rt has held %s for %s and does not answer; see %s", file.Name(), patience, h.ServerLog())
	}
}
