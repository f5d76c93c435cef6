package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// TraceEntry is one hook event of a session: a line of events.jsonl.
type TraceEntry struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	ShellID string    `json:"shell_id"`
	Agent   string    `json:"agent,omitempty"`
	// Event is the name that rules match, such as "pre-tool-use".
	Event string `json:"event"`
	Tool  string `json:"tool_name,omitempty"`
	// Summary is one line: the command, the file or the start of the prompt.
	Summary string `json:"summary,omitempty"`
	// Input is the tool's input. A large one is left out.
	Input json.RawMessage `json:"tool_input,omitempty"`
	// Decision is "approve", "deny" or "ask" if a rule decided, with its Reason.
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

const (
	// recentEntries is how much of a trace Trace can return. The rest is in its file.
	recentEntries = 1000
	// An input past these sizes is left out of the file, and out of memory.
	filedInput, recentInput = 16 << 10, 512
)

// Trace returns the latest entries, at most limit, oldest first. An empty name
// means every session.
func (r *Registry) Trace(nameOrID string, limit int) []TraceEntry {
	r.mu.Lock()
	var logs []*TraceLog
	for _, s := range r.sessions {
		if nameOrID == "" || s.Label() == nameOrID || s.ShellID == nameOrID {
			logs = append(logs, s.trace)
		}
	}
	r.mu.Unlock()
	var entries []TraceEntry
	for _, log := range logs {
		entries = log.appendRecent(entries, limit)
	}
	slices.SortStableFunc(entries, func(a, b TraceEntry) int { return a.Time.Compare(b.Time) })
	return entries[max(0, len(entries)-limit):]
}

// TraceLog returns a session's events.jsonl, or nil.
func (r *Registry) TraceLog(nameOrID string) *TraceLog {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.lookup(nameOrID); s != nil {
		return s.trace
	}
	return nil
}

// TraceLog is a file of entries, a line each. At its limit it loses its older half.
type TraceLog struct {
	path string

	mu     sync.Mutex
	loaded bool
	recent []TraceEntry
}

// Size is the number of bytes kept.
func (t *TraceLog) Size() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if info, err := os.Stat(t.path); err == nil {
		return info.Size()
	}
	return 0
}

// ReadAt reads at an offset from the oldest byte kept.
func (t *TraceLog) ReadAt(p []byte, offset int64) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	file, err := os.Open(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, io.EOF
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

func (t *TraceLog) appendRecent(entries []TraceEntry, limit int) []TraceEntry {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.load()
	return append(entries, t.recent[max(0, len(t.recent)-limit):]...)
}

// load reads what an earlier server wrote. A line cut short by a crash is skipped.
func (t *TraceLog) load() {
	if t.loaded {
		return
	}
	t.loaded = true
	data, _ := os.ReadFile(t.path)
	lines := bytes.Split(data, []byte("\n"))
	for _, line := range lines[max(0, len(lines)-recentEntries-1):] {
		var entry TraceEntry
		if json.Unmarshal(line, &entry) == nil {
			t.remember(entry)
		}
	}
}

func (t *TraceLog) remember(entry TraceEntry) {
	if len(entry.Input) > recentInput {
		entry.Input = nil
	}
	t.recent = append(t.recent[max(0, len(t.recent)+1-recentEntries):], entry)
}

func (t *TraceLog) add(entry TraceEntry, limit int64) error {
	if len(entry.Input) > filedInput {
		entry.Input = nil
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(entry); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.load()
	t.remember(entry)
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Write(line.Bytes()); err != nil {
		return err
	}
	if size, err := file.Seek(0, io.SeekCurrent); err != nil || size <= limit {
		return err
	}
	return t.halve()
}

func (t *TraceLog) halve() error {
	data, err := os.ReadFile(t.path)
	if err != nil {
		return err
	}
	_, newer, _ := bytes.Cut(data[len(data)/2:], []byte("\n"))
	return os.WriteFile(t.path, newer, 0o600)
}

func (t *TraceLog) remove() { _ = os.RemoveAll(filepath.Dir(t.path)) } // what is left is only a log
