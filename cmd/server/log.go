package server

import (
	"fmt"
	"log"
	"log/slog"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

const maxLogSize = 4 << 20

// serverLog is the log file and one older one.
type serverLog struct {
	*slog.Logger

	mu       sync.Mutex
	file     *os.File
	size     int64
	isStderr bool
}

func openLog(path string) (*serverLog, error) {
	l := &serverLog{}
	if err := l.open(path); err != nil {
		return nil, fmt.Errorf("cannot write in the home: %w", err)
	}
	l.Logger = slog.New(slog.NewTextHandler(l, nil))
	slog.SetDefault(l.Logger)
	log.SetFlags(0)
	return l, nil
}

func (l *serverLog) open(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	l.file.Close()
	l.file, l.size = file, 0
	if info, err := file.Stat(); err == nil {
		l.size = info.Size()
	}
	if l.isStderr {
		return unix.Dup2(int(file.Fd()), unix.Stderr)
	}
	return nil
}

// takeStderr sends a fatal error's trace to the log, and so tells the rt that started the server that it is ready.
func (l *serverLog) takeStderr() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.isStderr = true
	return unix.Dup2(int(l.file.Fd()), unix.Stderr)
}

func (l *serverLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if path := l.file.Name(); l.size > maxLogSize && os.Rename(path, path+".1") == nil {
		_ = l.open(path) // on failure the renamed file goes on
	}
	n, err := l.file.Write(p)
	l.size += int64(n)
	return n, err
}
