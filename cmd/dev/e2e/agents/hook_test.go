package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
	"ragtime/mux/trace"
)

const toolCall = `{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}`

func TestRulesApproveDenyAskAndAddContext(t *testing.T) {
	r := newRig(t)
	addRule(r, "guard", "{event: pre-tool-use, tool: Bash}", `{"echo no": response.deny, "echo yes": response.approve, `+
		`"echo hint": response.inject_context, "echo maybe": response.ask}[event.tool_input["command"]]("said the rule to " + event.session_id)`)
	p := sessions.StandIn(r, "a")
	p.Submit("run: echo no\nask: echo yes\nrun: echo hint\nrun: echo maybe")
	p.Is(agent.NeedsYou)
	p.Receives("\ndenied: said the rule to a\nyes\nsaid the rule to a\nhint\n")
	var decisions []string
	for _, entry := range p.Trace() {
		want(t, "the shell id", entry.ShellID, p.Status().ShellID)
		if entry.Event == "pre-tool-use" {
			decisions = append(decisions, entry.Summary+":"+entry.Decision)
		}
	}
	want(t, "the trace", strings.Join(decisions, ","), "echo no:deny,echo yes:approve,echo hint:,echo maybe:ask")
	rig.Matches(t, "echo no", func() string { return r.Run("log", "--agent", "a") })
}

func TestATraceDoesNotSayThatAToolWorkedIfItsCLIDoesNot(t *testing.T) {
	r := newRig(t)
	r.Run("start")
	r.Exec(strings.Replace(toolCall, "PreToolUse", "PostToolUse", 1), "rt", "hook", "--agent", "codex") // this test is the agent
	rig.Matches(t, `ls +→ ended`, func() string { return r.Run("log", "--agent", r.Run("fs", "ls", "agents")) })
}

func TestARuleThatFailsApprovesNothing(t *testing.T) {
	r := newRig(t)
	addRule(r, "broken", "{event: pre-tool-use}", `response.approve("yes"); fail("oops")`)
	want(t, "the hook", r.Exec(toolCall, "rt", "hook", "--agent", "claude"), rig.Result{})
}

func TestBadHookInputIsLoggedAndBreaksNothing(t *testing.T) {
	r := newRig(t)
	want(t, "with no server", r.Exec(toolCall, "rt", "hook", "--agent", "claude"), rig.Result{})
	r.Run("start")
	for input, logged := range map[string]string{
		"":                             "unexpected end",
		"{\x00\xff":                    "invalid character",
		`[1]`:                          "cannot unmarshal array",
		`{"hook_event_name": "Novel"}`: "no hook event",
		strings.Repeat("[", 100_000):   "max depth",
		strings.Repeat(" ", 33<<20):    "past the limit of 32 MiB",
	} {
		if len(input) > wire.HookInputLimit && rig.Race() {
			continue // so slow a hook gives up before it has read that much
		}
		rig.Matches(t, logged, func() string { // on a loaded machine a hook may give up before it is heard
			want(t, logged, r.Exec(input, "rt", "hook", "--agent", "claude"), rig.Result{})
			return r.Sh("cat $RAGTIME_HOME/logs/server.log")
		})
	}
	want(t, "an unknown agent", r.Exec(toolCall, "rt", "hook", "--agent", "novel"), rig.Result{})
	want(t, "the sessions", r.Run("fs", "ls", "agents"), "")
}

func TestAFrozenServerNeitherStallsAnAgentNorLosesItsMail(t *testing.T) {
	r := newRig(t)
	r.Run("start")
	const stop = `{"hook_event_name": "Stop"}`
	r.Exec(stop, "rt", "hook", "--agent", "codex") // this test is the agent
	name := rig.JSON[[]struct{ Name string }](r, "sh", "list", "--json")[0].Name
	r.Run("send", name, "precious")
	server := r.ServerPID()
	rig.Check(t, syscall.Kill(server, syscall.SIGSTOP))
	frozen := r.Exec(stop, "rt", "hook", "--agent", "codex")
	rig.Check(t, syscall.Kill(server, syscall.SIGCONT))
	want(t, "the hook", frozen, rig.Result{})
	rig.Matches(t, `"decision":"block".*precious`, func() string { return r.Exec(stop, "rt", "hook", "--agent", "codex").Stdout })
	sessions.Of(r, name).HasRead(1)
}

func TestALargeToolCallReachesTheRulesOrIsDenied(t *testing.T) {
	r := newRig(t)
	addRule(r, "measure", "{event: pre-tool-use}", `response.deny(str(len(event.tool_input["command"])))`)
	input := strings.Replace(toolCall, "ls", strings.Repeat("x", 200_000), 1)
	rig.Matches(t, `"permissionDecisionReason":"200000"`, func() string { return r.Exec(input, "rt", "hook", "--agent", "claude").Stdout })
	input = strings.Replace(toolCall, "ls", strings.Repeat("x", wire.HookInputLimit), 1)
	rig.Matches(t, `"deny".*over 32 MiB`, func() string { return r.Exec(input, "rt", "hook", "--agent", "claude").Stdout })
}

func TestAnAgentRunAsAToolNeitherEndsTheTurnNorTakesTheMail(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	r.Write("inner", "#!/bin/sh\necho '{\"hook_event_name\": \"Stop\"}' | rt hook --agent claude >inner-answer\n")
	finish := busy(r, p, "run: ./inner\nrun: echo finished$?\nthink: sleep 1000")
	r.Run("send", "a", "for the outer one")
	finish()
	p.Receives("finished0")
	want(t, "the inner agent's answer", r.Sh("cat inner-answer"), "")
	want(t, "the state", p.Status().State, agent.Working)
}

func TestOnlyAPlainMoveWithinTheRecordsIsApproved(t *testing.T) {
	r := mountedRig(t)
	task, active := r.FS("tasks/pending/a.json"), r.FS("tasks/active")+"/"
	for command, approved := range map[string]bool{
		"mv " + task + " " + active:                        true,
		"mv '" + task + "' \"" + active + "\"":             true,
		"mv " + task + " " + r.Dir:                         false,
		"mv " + r.Dir + "/key " + active:                   false,
		"mv " + task + " " + r.FS("agents/a/input"):        false,
		"mv " + task + " " + active + "../../agents/a":     false,
		"mv " + task + " " + active + ";id":                false,
		"mv " + task + " " + active + "$(id)":              false,
		"mv " + task + " " + active + " " + r.Dir:          false,
		"cp " + task + " " + active:                        false,
		"mv " + task + " " + r.FS("tasks-and-more/a.json"): false,
	} {
		input := `{"hook_event_name": "PermissionRequest", "permission_suggestions": [{}], "tool_name": "Bash", "tool_input": {"command": "` + strings.ReplaceAll(command, `"`, `\"`) + `"}}`
		want(t, command, strings.Contains(r.Exec(input, "rt", "hook", "--agent", "claude").Stdout, "allow"), approved)
	}
}

func TestLaunchGrantsTheRecordsAndNotTheAgents(t *testing.T) {
	r := mountedRig(t)
	p := sessions.StandIn(r, "a")
	settings, err := os.ReadFile(filepath.Join(r.Home, "logs", p.Status().ShellID, "claude-settings.json"))
	rig.Check(t, err)
	want(t, "tasks/ is granted", strings.Contains(string(settings), "Edit(/"+r.FS("tasks")+"/**)"), true)
	want(t, "agents/ is granted", strings.Contains(string(settings), r.FS("agents")), false)
}

func TestSetupAndLaunchTogetherFireEachHookOnce(t *testing.T) {
	r := newRig(t)
	r.Write(".claude/settings.json", `{"statusLine": {"type": "command", "command": "cat >seen"}}`)
	r.Run("setup", "claude")
	p := sessions.StandIn(r, "a")
	p.Submit("usage: 7 0")
	p.Until("the turn ends", func() bool {
		return slices.ContainsFunc(p.Trace(), func(e trace.Entry) bool { return e.Event == "stop" })
	})
	want(t, "events", len(p.Trace()), 3)
	want(t, "the user's status line ran", strings.Contains(r.Sh("cat seen"), `"used_percentage":7`), true)
}

func TestAMissingCLIIsNamed(t *testing.T) {
	newRig(t).Fails(1, `"codex": executable file not found`, "sh", "new", "--", "codex")
}

func TestTheNewAgentKeyStartsOne(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	terminal := r.Terminal(100, 30, "rt")
	terminal.Wait("help")
	terminal.Keys("C-b", "a")
	terminal.Wait("(?s)New agent.*claude")
	terminal.Keys("Enter")
	terminal.Wait("scripted stand-in")
	terminal.Wait("claude-.*idle")
}

func TestRulesSpawnNudgeAndKill(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	addRule(r, "foreman", "{event: vfs-write|vfs-delete, vfs_path: tasks/**}", `agents.kill("hand") if event.event_type == "vfs-delete" else `+
		`agents.spawn(["claude"], name="hand", cwd="`+r.Dir+`", prompt="welcome") if event.id == "hire" else agents.nudge("hand", "a nudge")`)
	r.Run("task", "add", "Hire", "--id", "hire")
	p := sessions.Of(r, "hand")
	p.Receives("\nwelcome\n")
	r.Run("task", "add", "Other", "--id", "other")
	p.Receives("from ragtime]\na nudge\n")
	r.Run("fs", "rm", "tasks/inbox/hire.json")
	p.Is(agent.Exited)
}

func TestInputTypesAndSubmitsSeveralLinesAsOnePrompt(t *testing.T) {
	r := mountedRig(t)
	p := sessions.StandIn(r, "a")
	r.Sh(`bash -c "echo 'one
two' >$FS/agents/a/input; echo three >$FS/agents/a/input"`)
	p.Receives("\none\ntwo\nthree\n")
	prompts := slices.DeleteFunc(p.Trace(), func(e trace.Entry) bool { return e.Event != "user-prompt-submit" })
	want(t, "prompts", len(prompts), 2)
	p.Keys("a draft")
	p.Shows("a draft")
	want(t, "EBUSY", strings.Contains(r.Exec("", "bash", "-c", "echo more >$FS/agents/a/input").Stderr, "busy"), true)
}
