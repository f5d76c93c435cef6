// Package trace keeps what a session's hooks have told: its events.jsonl.
package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"
)

// Entry is one hook event of a session: a line of events.jsonl.
type Entry struct {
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
	// Output is the end of what a tool printed, whether or not it Failed.
	Failed bool   `json:"failed,omitempty"`
	Output string `json:"output,omitempty"`
	// MayHaveFailed marks a result from a CLI that does not say whether a tool has worked.
	MayHaveFailed bool `json:"may_have_failed,omitempty"`
	// Answer is the start of what the agent last said, at the end of a turn.
	Answer string `json:"answer,omitempty"`
}

const (
	// recentEntries is how much of a trace Latest can return. The rest is in its file.
	recentEntries = 1000
	// An input past these sizes is left out of the file, and out of memory.
	filedInput, recentInput = 16 << 10, 512
)

// Latest merges the latest entries of some logs: at most limit, oldest first.
func Latest(limit int, logs ...*Log) (entries []Entry) {
	for _, log := range logs {
		entries = log.appendRecent(entries, limit)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return entries[max(0, len(entries)-limit):]
}

// Log is a file of entries, a line each. At its limit it loses its older half.
type Log struct {
	Path string

	mu     sync.Mutex
	loaded bool
	recent []Entry
}

// Size is the number of bytes kept.
func (t *Log) Size() int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if info, err := os.Stat(t.Path); err == nil {
		return info.Size()
	}
	return 0
}

// ReadAt reads at an offset from the oldest byte kept.
func (t *Log) ReadAt(p []byte, offset int64) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	file, err := os.Open(t.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, io.EOF
	} else if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

func (t *Log) appendRecent(entries []Entry, limit int) []Entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.load()
	return append(entries, t.recent[max(0, len(t.recent)-limit):]...)
}

// load reads what an earlier server wrote. A line cut short by a crash is skipped.
func (t *Log) load() {
	if t.loaded {
		return
	}
	t.loaded = true
	data, _ := os.ReadFile(t.Path)
	lines := bytes.Split(data, []byte("\n"))
	for _, line := range lines[max(0, len(lines)-recentEntries-1):] {
		var entry Entry
		if json.Unmarshal(line, &entry) == nil {
			t.remember(entry)
		}
	}
}

func (t *Log) remember(entry Entry) {
	if len(entry.Input) > recentInput {
		entry.Input = nil
	}
	t.recent = append(t.recent[max(0, len(t.recent)+1-recentEntries):], entry)
}

// Add appends an entry, and keeps the file within limit bytes.
func (t *Log) Add(entry Entry, limit int64) error {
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
	file, err := os.OpenFile(t.Path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if _, err := file.Write(line.Bytes()); err != nil {
		return errors.Join(err, file.Truncate(size)) // half a line would spoil the next
	}
	if size+int64(line.Len()) <= limit {
		return nil
	}
	return t.halve()
}

func (t *Log) halve() error {
	data, err := os.ReadFile(t.Path)
	if err != nil {
		return err
	}
	_, newer, _ := bytes.Cut(data[len(data)/2:], []byte("\n"))
	return os.WriteFile(t.Path, newer, 0o600)
}
