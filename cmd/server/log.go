package server

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

const maxLogSize = 4 << 20

// serverLog is the log file and one older one. It is also standard error, so it gets a fatal error's trace.
type serverLog struct {
	mu   sync.Mutex
	path string
	size int64
}

// openLog returns the standard error that it replaced, as a descriptor that children do not inherit.
func openLog(path string) (log *slog.Logger, starter *os.File, err error) {
	fd, err := unix.FcntlInt(os.Stderr.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	l := &serverLog{path: path}
	if err := l.open(); err != nil {
		return nil, nil, fmt.Errorf("cannot write in the home: %w", err)
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(l, nil)))
	return slog.Default(), os.NewFile(uintptr(fd), "stderr"), nil
}

func (l *serverLog) open() error {
	file, err := os.OpenFile(l.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if l.size, err = file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	return unix.Dup2(int(file.Fd()), unix.Stderr)
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.size > maxLogSize && os.Rename(l.path, l.path+".1") == nil {
		_ = l.open() // on failure the renamed file goes on
	}
	n, err := os.Stderr.Write(p)
	l.size += int64(n)
	return n, err
}
