package agents

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
)

func TestMCPReachesTheRecordsAndNothingElse(t *testing.T) {
	r := newRig(t)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: r.Command("rt", "mcp")}, nil)
	rig.Check(t, err)
	defer session.Close()
	call := func(tool, arguments string, refused bool, part string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		rig.Check(t, err)
		if text := result.Content[0].(*mcp.TextContent).Text; result.IsError != refused || !strings.Contains(text, part) {
			t.Errorf("%s %.100s: got %.300q, refused: %t", tool, arguments, text, result.IsError)
		}
	}
	call("list", `{"path": "ready"}`, true, "no server is running")
	r.Run("sh", "new", "--name", "shell")

	call("read", `{"path": "README.md"}`, false, "## tasks")
	call("list", `{"path": "/"}`, false, "ready\n")
	call("write", `{"path": "tasks/pending/a.json", "text": "{\"title\": \"A\", \"old\": 1}"}`, false, "saved")
	call("write", `{"path": "tasks/pending/b.md", "text": "---\nneeds: [a]\n---\n# B\n"}`, false, "saved")
	call("update", `{"path": "ready/a.json", "fields": {"old": null}}`, true, "ready")
	call("update", `{"path": "tasks/pending/a.json", "fields": {"notes": "<kept>", "old": null}}`, false, "saved")
	call("move", `{"from": "tasks/pending/b.json", "to": "landing/queued"}`, true, "landing/")
	call("move", `{"from": "`+r.FS("tasks/pending/a.json")+`", "to": "tasks/done/"}`, false, "moved to tasks/done/a.json")
	call("move", `{"from": "tasks/done/a.json", "to": "tasks/done/"}`, true, "there already")
	call("list", `{"path": "ready"}`, false, "b.json")
	call("remove", `{"path": "tasks/pending/b.json"}`, false, "removed")
	call("send", `{"to": "nobody", "text": "hello"}`, true, "nobody")
	call("send", `{"to": "shell", "text": "--help"}`, false, "sent to shell")
	call("write", `{"path": "tasks/inbox/big.json", "text": "{\"body\": \"`+strings.Repeat("x", 2<<20)+`\"}"}`, true, "MiB")
	got := rig.JSON[map[string]any](r, "fs", "cat", "tasks/done/a.json")
	if got["title"] != "A" || got["notes"] != "<kept>" || got["old"] != nil {
		t.Errorf("the task is %v", got)
	}

	const beyond = "is not in what this tool may reach"
	for _, path := range []string{"agents/shell/input", "tasks/../agents/shell/input", r.FS("agents/shell/input"), "jobs", "../config.yaml", "/etc/passwd"} {
		for tool, more := range map[string]string{"list": "", "read": "", "remove": "", "write": `, "text": "id"`, "update": `, "fields": {}`} {
			call(tool, `{"path": "`+path+`"`+more+`}`, true, beyond)
		}
		call("move", `{"from": "tasks/done/a.json", "to": "`+path+`"}`, true, beyond)
		call("move", `{"from": "`+path+`", "to": "tasks/inbox/"}`, true, beyond)
	}
	call("write", `{"path": "README.md", "text": "mine"}`, true, beyond)
}

func TestAnAgentThatWasGivenToolsIsToldOfThemEvenOnceThereIsAMount(t *testing.T) {
	r := mountedRig(t)
	r.Run("umount")
	p := sessions.StandIn(r, "ann")
	p.Receives("through the MCP tools of ragtime")
	r.Run("mount")
	finish := busy(r, p, "run: true")
	r.Run("send", "ann", "--now", strings.Repeat("long ", 4000))
	finish()
	p.Receives(".json with the MCP tools of ragtime, then move it")
	r.Run("task", "add", "Fix login", "--id", "login", "--state", "pending")
	r.Run("task", "give", "login", "ann")
	p.Receives(`Read all of it with the MCP tool "read" of ragtime, with {"path":"tasks/active/login.json"}`)
}

func TestWithNoMountOnlyALoneRtToolIsApproved(t *testing.T) {
	r := newRig(t)
	r.Run("start")
	r.Run("umount")
	for input, approved := range map[string]bool{
		`"rt tool move tasks/pending/a.json tasks/active/"`:       true,
		`"rt tool send human 'done; what next?'"`:                 true,
		`"rt tool list ready", "dangerouslyDisableSandbox": true`: false,
		`"rt tool list ready; id"`:                                false,
		`"rt fs write agents/a/input"`:                            false,
		`"rt --home /tmp/other tool list ready"`:                  false,
		`"PATH=. rt tool list ready"`:                             false,
		`"./rt tool list ready"`:                                  false,
	} {
		event := `{"hook_event_name": "PermissionRequest", "permission_suggestions": [{}], "tool_name": "Bash", "tool_input": {"command": ` + input + `}}`
		want(t, input, strings.Contains(r.Exec(event, "rt", "hook", "--agent", "claude").Stdout, "allow"), approved)
	}
	r.Fails(1, "give one of these", "tool", "--home", r.Dir, "list", "ready")
}
