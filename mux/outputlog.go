package mux

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
)

// OutputLog is the latest of a pane's raw output, within Settings.LogLimit. It
// is kept in two files, each up to half of the limit: when the newer is full,
// the older is dropped, and the size falls.
type OutputLog struct {
	path string
	// failed is told when writing begins to fail. A full disk costs the log, not the pane.
	failed func(error)

	mu           sync.Mutex
	file         *os.File // open while a process runs
	older, newer int64    // sizes
	limit        int64
	pending      []byte // not yet written; see write
	failing      bool
}

// pendingLimit is the most output that waits in memory.
const pendingLimit = 16 << 10

func (l *OutputLog) olderPath() string { return l.path + ".1" }

// Size is the number of bytes kept.
func (l *OutputLog) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.storePending()
	return l.older + l.newer
}

// ReadAt reads at an offset from the oldest byte kept.
func (l *OutputLog) ReadAt(p []byte, offset int64) (n int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.storePending()
	if offset < l.older {
		if n, err = readFileAt(l.olderPath(), p, offset); !errors.Is(err, io.EOF) {
			return n, err
		}
	}
	more, err := readFileAt(l.path, p[n:], max(offset-l.older, 0))
	return n + more, err
}

func readFileAt(path string, p []byte, offset int64) (int, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, io.EOF
	}
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

// measure takes over the files of an earlier server.
func (l *OutputLog) measure() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := os.Stat(l.olderPath()); err == nil {
		l.older = info.Size()
	}
	if info, err := os.Stat(l.path); err == nil {
		l.newer = info.Size()
	}
}

func (l *OutputLog) setLimit(limit int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limit = limit
}

// write keeps a little output back until the next flush or read, since a write
// to a file for each echoed key would cost more than the echo.
func (l *OutputLog) write(output []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.pending)+len(output) <= pendingLimit {
		l.pending = append(l.pending, output...)
		return
	}
	l.storePending()
	l.store(output)
}

func (l *OutputLog) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.storePending()
	l.pending = nil // a quiet pane keeps no buffer
}

func (l *OutputLog) storePending() {
	if len(l.pending) > 0 {
		l.store(l.pending)
		l.pending = l.pending[:0]
	}
}

func (l *OutputLog) store(output []byte) {
	var err error
	for half := l.limit / 2; half > 0 && len(output) > 0 && err == nil; {
		if room := int(min(half-l.newer, int64(len(output)))); room > 0 {
			output, err = output[room:], l.appendFile(output[:room])
		} else {
			err = l.rotate()
		}
	}
	if err != nil && !l.failing {
		l.failed(err)
	}
	l.failing = err != nil
}

func (l *OutputLog) appendFile(output []byte) (err error) {
	if l.file == nil {
		if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return err
		}
	}
	n, err := l.file.Write(output)
	l.newer += int64(n)
	return err
}

func (l *OutputLog) rotate() error {
	l.closeFile()
	// Renaming over a file would make ext4 write the log out to disk first.
	_ = os.Remove(l.olderPath())
	l.older = 0
	err := os.Rename(l.path, l.olderPath())
	if err == nil {
		l.older = l.newer
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	l.newer = 0
	return nil
}

func (l *OutputLog) close() {
	l.flush()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closeFile()
}

func (l *OutputLog) closeFile() {
	if l.file != nil {
		l.file.Close()
		l.file = nil
	}
}
