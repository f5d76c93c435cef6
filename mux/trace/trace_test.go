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

func TestAToolCallIsOneStepWithItsResult(t *testing.T) {
	var got []string
	for _, step := range Steps([]Entry{
		{ShellID: "a", Event: ToolCall, Summary: "make"},
		{ShellID: "b", Event: ToolCall, Summary: "make"},
		{ShellID: "a", Event: ToolCall, Summary: "ls"},
		{ShellID: "a", Event: Permission, Summary: "make"},
		{ShellID: "a", Event: ToolResult, Summary: "make", Failed: true},
		{ShellID: "a", Event: ToolCall, Summary: "rm", Decision: "deny"},
		{ShellID: "a", Event: ToolResult, Summary: "cat"},
		{ShellID: "b", Event: Permission, Summary: "make"},
		{ShellID: "a", Event: TurnEnd, Answer: "It\n\nfails."},
	}) {
		got = append(got, step.ShellID+" "+step.Text()+" "+string(step.Outcome))
	}
	if want := "a make failed|b make asks you|a ls no result|a rm denied|a cat ok|a It fails. "; strings.Join(got, "|") != want {
		t.Errorf("the steps are %q", got)
	}
}
