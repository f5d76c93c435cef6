package harness

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
)

func named(t testing.TB, name string) *Harness {
	t.Helper()
	h, err := Builtin().ByName(name)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func TestAnswersAreInEachCLIsOwnFormat(t *testing.T) {
	deny, ask, approve := Reply{Decision: Deny, Reason: "no"}, Reply{Decision: Ask, Reason: "hm"}, Reply{Decision: Approve, Reason: "ok"}
	text := Reply{Text: "a<b"}
	specific := func(event, rest string) string {
		return `{"hookSpecificOutput":{"hookEventName":"` + event + `",` + rest + `}}`
	}
	for _, c := range []struct {
		cli, event string
		reply      Reply
		want       string
	}{
		{"claude", "PreToolUse", Reply{}, ""},
		{"claude", "PreToolUse", approve, specific("PreToolUse", `"permissionDecision":"allow","permissionDecisionReason":"ok"`)},
		{"claude", "PreToolUse", ask, specific("PreToolUse", `"permissionDecision":"ask","permissionDecisionReason":"hm"`)},
		{"claude", "PermissionRequest", deny, specific("PermissionRequest", `"decision":{"behavior":"deny","message":"no"}`)},
		{"claude", "PermissionRequest", ask, ""},
		{"claude", "PostToolUseFailure", text, specific("PostToolUseFailure", `"additionalContext":"a<b"`)},
		{"claude", "UserPromptSubmit", deny, `{"decision":"block","reason":"no"}`},
		{"claude", "Stop", text, specific("Stop", `"additionalContext":"a<b"`)},
		{"claude", "SessionEnd", text, ""},
		{"codex", "PreToolUse", approve, ""},
		{"codex", "PreToolUse", ask, specific("PreToolUse", `"permissionDecision":"deny","permissionDecisionReason":"the user must approve this first: hm"`)},
		{"codex", "PermissionRequest", approve, specific("PermissionRequest", `"decision":{"behavior":"allow"}`)},
		{"codex", "Stop", text, `{"decision":"block","reason":"a<b"}`},
		{"gemini", "BeforeTool", deny, `{"decision":"deny","reason":"no"}`},
		{"gemini", "BeforeTool", text, ""},
		{"gemini", "AfterTool", text, specific("AfterTool", `"additionalContext":"a<b"`)},
		{"gemini", "AfterAgent", text, `{"decision":"deny","reason":"a<b"}`},
	} {
		h := named(t, c.cli)
		k, err := h.Decode(c.event, []byte("{}"))
		if got := strings.TrimSpace(string(h.Answer(k, c.reply))); err != nil || got != c.want {
			t.Errorf("%s %s %+v: got %s, %v; want %s", c.cli, c.event, c.reply, got, err, c.want)
		}
	}
}

func TestASubagentsHookTakesNoText(t *testing.T) {
	k, err := named(t, "claude").Decode("post-tool-use", []byte(`{"agent_id": "a1"}`))
	if err != nil || k.Event != PostToolUse || k.TakesText {
		t.Errorf("got %+v, %v", k, err)
	}
}

func TestCapturedEventsDecode(t *testing.T) {
	for _, h := range Builtin() {
		files, _ := filepath.Glob(filepath.Join(need.Shared(t, "agent-captures", h.Name), "*.json"))
		if len(files) == 0 {
			t.Errorf("%s has no captures", h.Name)
		}
		for _, file := range files {
			name, _, _ := strings.Cut(filepath.Base(file), ".")
			if name == "PostToolBatch" || name == "PreCompress" { // not asked for
				continue
			}
			input, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			k, err := h.Decode(name, input)
			if err != nil || k.Conversation == "" || k.Cwd == "" || (k.Tool != "") != (k.Subject() != "") || (name == "statusline") != (k.CostUSD != nil) {
				t.Errorf("%s: got %+v, %v", file, k, err)
			}
		}
	}
}

func FuzzHook(f *testing.F) {
	f.Add("", []byte(`{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}`), "text")
	f.Add("stop", []byte(`{"error": {"a": [1e999]}, "agent_id": "x"}`), "\x00\xff")
	f.Add("statusline", []byte(`{"cost": {"total_cost_usd": 1.5}, "context_window": null}`), "")
	f.Fuzz(func(t *testing.T, event string, input []byte, text string) {
		for _, h := range Builtin() {
			k, err := h.Decode(event, input)
			if err != nil {
				continue
			}
			k.Subject()
			for _, decision := range []Decision{"", Approve, Deny, Ask} {
				answer := h.Answer(k, Reply{Decision: decision, Reason: text, Text: text})
				if answer != nil && !json.Valid(answer) {
					t.Fatalf("%s answers %q", h.Name, answer)
				}
				if decision != Approve && !strings.Contains(text, "allow") && strings.Contains(string(answer), "allow") {
					t.Fatalf("%s approves on %q: %s", h.Name, decision, answer)
				}
			}
		}
	})
}
