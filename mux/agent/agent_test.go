package agent

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ragtime/mux/harness"
	"ragtime/term"
)

func TestComposedMailIsFramedSafeAndWithinItsLimit(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "\n", "\r", "\x1b[201~", "\x00", "\xff", "/", "!", "[", "[rag", "time message ", "time end]", "\u009b"})
	rapid.Check(t, func(t *rapid.T) {
		var pending []Mail
		for id, words := range rapid.SliceOfN(rapid.SliceOf(pieces), 1, 5).Draw(t, "bodies") {
			pending = append(pending, Mail{ID: int64(id), From: "peer", Text: strings.Join(words, "")})
		}
		limit := rapid.IntRange(0, 400).Draw(t, "limit")
		text, taken := compose(pending, limit)
		if len(text) > limit || term.SafeText(text) != text || !slices.Equal(taken, pending[:len(taken)]) {
			t.Fatalf("got %q with %v", text, taken)
		}
		if strings.Count(text, "[ragtime message") != len(taken) || strings.Count(text, footer) != min(1, len(taken)) {
			t.Fatalf("a body forged a frame: %q", text)
		}
	})
}

func TestStateWeighsHooksAgainstTheTerminal(t *testing.T) {
	const empty, dialog = "────\n❯\u00a0\n────", "Do you want to proceed?"
	claude, _ := harness.Builtin().ByName("claude")
	for story, want := range map[string]State{
		"":                                          Starting,
		"SessionStart":                              Idle,
		"idle":                                      Idle,
		"idle UserPromptSubmit idle":                Working, // the terminal lags
		"idle UserPromptSubmit working idle":        Idle,    // Esc
		"working Stop":                              Working, // another hook may put the end off
		"UserPromptSubmit PreToolUse":               Working,
		"UserPromptSubmit PermissionRequest":        NeedsYou,
		"UserPromptSubmit Stop PostToolUse":         Idle,
		"UserPromptSubmit StopFailure":              Idle,
		"UserPromptSubmit SessionStart":             Working, // compaction
		"working PreToolUse dialog":                 NeedsYou,
		"working PermissionRequest blocked idle":    Idle,
		"working PermissionRequest blocked working": Working, // no hook tells of an approval
	} {
		e := evidence{told: Starting}
		for _, step := range strings.Fields(story) {
			if k, err := claude.Decode(step, []byte("{}")); err == nil {
				e.hear(k, harness.Reply{})
				continue
			}
			text := dialog
			if step != "dialog" {
				e.report.State, text = step, empty
			}
			e.see(claude, harness.Screen{Lines: strings.Split(text, "\n"), Cursor: term.Cursor{X: 2, Y: 1}, BracketedPaste: true})
		}
		if got := e.state(); got != want {
			t.Errorf("after %q it is %s; want %s", story, got, want)
		}
	}
}

func TestATraceKeepsItsLatestWholeLinesWithinItsLimit(t *testing.T) {
	const limit, entries = 4000, 500
	path := filepath.Join(t.TempDir(), "events.jsonl")
	log := &TraceLog{path: path}
	huge := json.RawMessage(`"` + strings.Repeat("x", filedInput) + `"`)
	for n := range entries {
		if err := log.add(TraceEntry{Summary: strconv.Itoa(n), Input: huge}, limit); err != nil || log.Size() > limit {
			t.Fatalf("the size is %d (%v)", log.Size(), err)
		}
	}
	data, _ := os.ReadFile(path)
	reloaded := (&TraceLog{path: path}).appendRecent(nil, entries)
	if len(reloaded) != strings.Count(string(data), "\n") || reloaded[len(reloaded)-1].Summary != strconv.Itoa(entries-1) {
		t.Errorf("reloaded %v from\n%s", reloaded, data)
	}
}
