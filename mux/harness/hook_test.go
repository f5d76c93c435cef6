package harness_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/need"
	. "ragtime/mux/harness"
)

func named(t testing.TB, name string) *Harness {
	t.Helper()
	h, err := clis.Builtin().ByName(name)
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
		{"copilot", "PreToolUse", ask, `{"permissionDecision":"ask","permissionDecisionReason":"hm"}`},
		{"copilot", "SessionStart", text, `{"additionalContext":"a<b"}`},
		{"opencode", "PreToolUse", ask, `{"decision":"deny","reason":"the user must approve this first: hm"}`},
		{"pi", "Stop", Reply{Text: `"{{reason}}\`}, `{"text":"\"{{reason}}\\"}`},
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

func TestWhatAHookSaysIsRead(t *testing.T) {
	for _, c := range []struct {
		cli, event, input string
		holds             func(Hook) bool
	}{
		{"claude", "Stop", `{"background_tasks": [{"id": "a", "type":"subagent", "status": "running"}]}`, func(k Hook) bool { return k.AwaitsSubagent }},
		{"claude", "Stop", `{"background_tasks": [{"type": "shell"}]}`, func(k Hook) bool { return k.Background && !k.AwaitsSubagent }},
		{"claude", "PostToolUseFailure", `{"error": "Exit code 2\nno such file\n"}`, func(k Hook) bool { return k.Failed && k.Output == "Exit code 2\nno such file" }},
		{"claude", "PostToolUse", `{"tool_response": {"stdout": "\u001b[32m3 passed\u001b[0m\n"}}`, func(k Hook) bool { return !k.Failed && k.Output == "3 passed" }},
		{"gemini", "AfterTool", `{"tool_response": {"llmContent": "<untrusted_context>\nOutput: ok\nProcess Group PGID: 7\n</untrusted_context>"}}`, func(k Hook) bool { return k.Output == "ok" }},
		{"claude", "StopFailure", `{"error": "rate_limit", "last_assistant_message": "resets 7:56am (UTC)"}`, func(k Hook) bool { return k.Limit.Ends(time.Now()).Minute() == 57 }},
		{"gemini", "BeforeModel", `{"llm_request": "<state_snapshot>a"}`, func(k Hook) bool { return k.Event == SessionStart && *k.Mark != "" }},
		{"copilot", "ErrorOccurred", `{"error": {"message": "user_weekly_rate_limited"}}`, func(k Hook) bool { return k.Limit != nil }},
		{"claude", "StopFailure", `{"error": "invalid_request"}`, func(k Hook) bool { return k.Event == Interrupt && k.Limit == nil && !k.Failed }},
		{"claude", "Notification", `{"notification_type": "quota_auto_resume_fired"}`, func(k Hook) bool { return k.LimitOver }},
		{"claude", "PermissionRequest", `{"permission_suggestions": [{}]}`, func(k Hook) bool { return k.Dialog && !k.Insisted }},
		{"claude", "PermissionRequest", `{"permission_suggestions": []}`, func(k Hook) bool { return k.Insisted }},
		{"codex", "SubagentStart", `{"agent_id": "a"}`, func(k Hook) bool { return k.Event == SubagentStart && k.Subagent == "a" }},
		{"gemini", "BeforeTool", `{"tool_name": "invoke_agent"}`, func(k Hook) bool { return k.Delegates }},
		{"gemini", "PreCompress", `{"trigger": "manual"}`, func(k Hook) bool { return k.Event == SessionStart && !k.TakesText }},
		{"gemini", "PreCompress", `{"trigger": "auto"}`, func(k Hook) bool { return k.Event == "" }},
		{"gemini", "AfterAgent", `{"prompt_response": "[no response text]"}`, func(k Hook) bool { return k.Event == Interrupt && !k.TakesText }},
		{"gemini", "AfterTool", `{"tool_name": "run_shell_command", "tool_response": {"llmContent": "x\nExit Code: 2"}}`, func(k Hook) bool { return k.Failed }},
		{"copilot", "SubagentStart", `{"sessionId": "s", "agent_id": "a"}`, func(k Hook) bool { return k.Conversation == "s" && k.Subagent == "a" }},
		{"copilot", "Stop", `{"session_id": "a", "agent_id": "a"}`, func(k Hook) bool { return k.Event == "" }},
		{"qwen", "UserPromptSubmit", `{"prompt": ""}`, func(k Hook) bool { return k.Event == "" }},
		{"qwen", "Stop", `{"context_usage": 0.25}`, func(k Hook) bool { return *k.ContextPercent == 25 && k.CostUSD == nil }},
		{"opencode", "Notification", `{"notification_type": "limit", "resets_at": 99.5}`, func(k Hook) bool { return k.Limit.Continues && k.Limit.Until.Unix() == 99 }},
	} {
		if k, err := named(t, c.cli).Decode(c.event, []byte(c.input)); err != nil || !c.holds(k) {
			t.Errorf("%s %s %s: got %+v, %v", c.cli, c.event, c.input, k, err)
		}
	}
}

func TestCapturedEventsDecode(t *testing.T) {
	for _, h := range clis.Builtin()[:3] { // the others have none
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
		for _, h := range clis.Builtin() {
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
