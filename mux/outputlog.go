package mux

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"ragtime/term/pty"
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
	spool        *spool // nil unless a process runs
	failing      bool
}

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
	return l.readAt(p, offset)
}

func (l *OutputLog) readAt(p []byte, offset int64) (n int, err error) {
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

// open begins the output of a process, or with again goes on with what the last server was logging.
func (l *OutputLog) open(file *os.File, again bool) error {
	s, err := mapSpool(file)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spool = s; again {
		s.recover(l.newer)
	}
	s.set(newerStart, s.get(logged)-l.newer)
	return nil
}

// room is where the next output is to be read to. It and the next two are for the goroutine that reads.
func (l *OutputLog) room() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.spool
	// Starting again whenever all is logged keeps a quiet pane to one page of memory.
	if len(s.unlogged()) == 0 || len(s.data)-s.filled < pty.ReadSize {
		l.storePending()
		s.empty()
	}
	return s.data[s.filled:]
}

// took says that n bytes have been read into room.
func (l *OutputLog) took(n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spool.filled += n
}

// showed says that they are on the screen.
func (l *OutputLog) showed() { l.spool.set(shown, l.spool.end()) }

// oldest is the offset from which all of the process's output is kept.
func (l *OutputLog) oldest() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spool == nil {
		return 0
	}
	return max(l.spool.get(gapEnd), l.spool.get(newerStart)-l.older)
}

// since returns what is kept of the output from an offset to its end, in two parts: what has been on a screen, and the rest.
func (l *OutputLog) since(from int64) (seen, unseen []byte, end int64) {
	oldest := l.oldest()
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.spool
	start, end := s.get(spoolStart), s.end()
	from = min(max(from, min(oldest, s.get(logged))), end)
	output := make([]byte, max(s.get(logged)-from, 0))
	n, _ := l.readAt(output, from-s.get(newerStart)+l.older) // what cannot be read is missing from the screen
	output = append(output[:n], s.data[max(from, s.get(logged))-start:s.filled]...)
	cut := max(len(output)-int(end-s.get(shown)), 0)
	return output[:cut], output[cut:], end
}

func (l *OutputLog) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.storePending()
}

// storePending takes its steps in an order that lets spool.recover tell how far it came.
func (l *OutputLog) storePending() {
	s := l.spool
	if s == nil || len(s.unlogged()) == 0 {
		return
	}
	var err error
	if l.newer+int64(len(s.unlogged())) > l.limit/2 {
		err = l.rotate()
		s.set(newerStart, s.get(logged)-l.newer)
	}
	if err == nil {
		err = l.appendFile(s.unlogged())
	}
	if s.set(logged, s.end()); err != nil {
		s.set(gapEnd, s.end())
		s.set(newerStart, s.end()-l.newer)
		if !l.failing {
			l.failed(err)
		}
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
	l.spool.close()
	l.spool = nil
}

func (l *OutputLog) closeFile() {
	if l.file != nil {
		l.file.Close()
		l.file = nil
	}
}
