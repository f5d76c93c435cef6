package trace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestATraceKeepsItsLatestWholeLinesWithinItsLimit(t *testing.T) {
	const limit, entries = 4000, 500
	path := filepath.Join(t.TempDir(), "events.jsonl")
	log := &Log{Path: path}
	huge := json.RawMessage(`"` + strings.Repeat("x", filedInput) + `"`)
	for n := range entries {
		if err := log.Add(Entry{Summary: strconv.Itoa(n), Input: huge}, limit); err != nil || log.Size() > limit {
			t.Fatalf("the size is %d (%v)", log.Size(), err)
		}
	}
	data, _ := os.ReadFile(path)
	reloaded := Latest(entries, &Log{Path: path})
	if len(reloaded) != strings.Count(string(data), "\n") || reloaded[len(reloaded)-1].Summary != strconv.Itoa(entries-1) {
		t.Errorf("reloaded %v from\n%s", reloaded, data)
	}
}
