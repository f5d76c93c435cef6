package jobs

import (
	"fmt"
	"os"
	"strings"
	"sync"
)

// A log only ever grows, so that tail -f can follow it. Past headSize, output is held back, and
// only the end of it is added when the job is over.
const (
	headSize  = 4 << 20
	tailSize  = 16 << 10
	maxOutput = 256 << 20
)

// ErrFlood is the error of a program that was ended for printing too much.
var ErrFlood error = &interruption{Failed, fmt.Sprintf("stopped at the limit of %d MiB of output", maxOutput>>20)}

type logFile struct {
	path  string
	grown func()

	mu      sync.Mutex
	flooded func(error) // ends the program that runs, if one does
	file    *os.File    // nil if it cannot be written: a full disk costs the log, not the job
	total   int64
	tail    []byte // at least the last tailSize bytes
}

func (r *Runner) openLog(id string) *logFile {
	l := &logFile{path: r.path(id, logName), grown: r.tellOfOutput, tail: []byte(r.tail(id))}
	err := os.MkdirAll(r.path(id), 0o700)
	if err == nil {
		l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	}
	if err != nil {
		r.options.Log.Warn("a job has no log", "job", id, "error", err)
	}
	return l
}

// WatchOutput calls grown, which must not block, whenever the log of any job grows.
func (r *Runner) WatchOutput(grown func()) (cancel func()) { return r.outputWatchers.Add(grown) }

func (r *Runner) tellOfOutput() {
	for grown := range r.outputWatchers.All() {
		grown()
	}
}

func (l *logFile) Write(p []byte) (int, error) {
	defer l.grown()
	l.mu.Lock()
	defer l.mu.Unlock()
	if room := headSize - l.total; room > 0 {
		_, _ = l.file.Write(p[:min(room, int64(len(p)))])
	}
	if len(l.tail) > 2*tailSize {
		l.tail = append(l.tail[:0], last(l.tail, tailSize)...)
	}
	l.tail = append(l.tail, last(p, tailSize)...)
	if l.total += int64(len(p)); l.total > maxOutput && l.flooded != nil {
		l.flooded(ErrFlood)
	}
	return len(p), nil
}

func (l *logFile) onFlood(end func(error)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flooded = end
}

func last(p []byte, n int64) []byte { return p[max(0, int64(len(p))-n):] }

// text returns all that has been written and is not left out.
func (l *logFile) text() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	head, _ := os.ReadFile(l.path) // on a full disk there is only the tail
	return asText(append(head, last(l.tail, max(0, l.total-int64(len(head))))...))
}

// note adds a line of Ragtime's own.
func (l *logFile) note(text string) {
	l.mu.Lock()
	start := ""
	if len(l.tail) > 0 && l.tail[len(l.tail)-1] != '\n' {
		start = "\n"
	}
	l.mu.Unlock()
	fmt.Fprintf(l, "%s[ragtime: %s]\n", start, text)
}

// close adds a note, if there is one, and returns the end of the log.
func (l *logFile) close(note string) string {
	if note != "" {
		l.note(note)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if held := l.total - headSize; held > 0 {
		if held > tailSize {
			fmt.Fprintf(l.file, "\n[ragtime: %d bytes left out]\n", held-tailSize)
		}
		_, _ = l.file.Write(last(l.tail, min(held, tailSize)))
	}
	l.file.Close()
	return asText(last(l.tail, tailSize))
}

func asText(p []byte) string { return strings.ToValidUTF8(string(p), "\ufffd") }
