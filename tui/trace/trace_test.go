package trace

import (
	"encoding/json"
	"strings"
	"testing"

	events "ragtime/mux/trace"
	vt "ragtime/tui/view/viewtest"
)

func shown(t *testing.T, entries ...events.Entry) *vt.Host {
	t.Helper()
	h := vt.NewHost(t)
	v := New(h.App.Agents, h, "")
	h.Push(v)
	v.steps = events.Steps(entries)
	return h
}

func TestACallShowsItsShellAndDecision(t *testing.T) {
	h := shown(t, events.Entry{
		Session: "ann", ShellID: "abc123", Event: "pre-tool-use", Tool: "Bash", Summary: "rm -rf build",
		Input: json.RawMessage(`{"command":"rm -rf build","timeout":5}`), Decision: "deny", Reason: "not here",
	})
	vt.Want(t, h.Screen(80, 23), `ann +Bash +rm -rf build +× denied`, `shell abc123`, `denied not here`, `timeout +5`)
	h.Keys("o")
	if len(h.Shown) != 1 || h.Shown[0] != "abc123" {
		t.Errorf("went to %q", h.Shown)
	}
}

func TestACallShowsTheEndOfWhatItPrinted(t *testing.T) {
	call := events.Entry{Session: "ann", Event: events.ToolCall, Tool: "Bash", Summary: "npm test"}
	result := call
	result.Event, result.Output = events.ToolResult, strings.Repeat("a test passed\n", 30)+"30 in all"
	vt.Want(t, shown(t, call, result).Screen(80, 23), `Bash +npm test +30 in all ✓`, `\n npm test\n( a test passed\n)+ 30 in all`)
}

func TestHostileTextFitsAnySize(t *testing.T) {
	shown(t).EverySize()
	input, _ := json.Marshal(map[string]string{vt.Hostile: vt.Hostile})
	shown(t, events.Entry{Session: vt.Hostile, Event: "post-tool-use", Tool: vt.Hostile, Summary: vt.Hostile, Output: vt.Hostile, Input: input}).EverySize()
}
