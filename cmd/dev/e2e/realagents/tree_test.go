//go:build agents && linux

package realagents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// Codex does all this from inside its sandbox.
func TestAnAgentClaimsATaskAndSendsMailWithNoPrompt(t *testing.T) {
	t.Parallel()
	for _, cli := range []string{"claude", "codex"} {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			l.Run("task", "add", "Fix login", "--id", "login", "--state", "pending")
			p := l.start(cli)
			l.model.Script(
				mockmodel.Step{Shell: "cat " + l.FS("README.md")},
				mockmodel.Step{Shell: "ls " + l.FS("ready")},
				mockmodel.Step{Shell: "mv " + l.FS("tasks/pending/login.json") + " " + l.FS("tasks/active") + "/"},
				mockmodel.Step{Shell: `echo '{"text":"I have it"}' > ` + l.FS("messages/human/inbox/claimed.json")},
				mockmodel.Step{Shell: `echo '{"cut":1' > ` + l.FS("tasks/inbox/broken.json")},
			)
			p.Submit("take a task")
			l.receives(p, "Ragtime refused your write of tasks/inbox/broken.json")
			p.Is(agent.Idle)
			if task := rig.JSON[struct{ Owner string }](l.Rig, "fs", "cat", "tasks/active/login.json"); task.Owner != cli || p.Status().Task != "login" {
				t.Errorf("the owner is %q, and the agent's task %q", task.Owner, p.Status().Task)
			}
			if mail := sessions.Of(l.Rig, "human").Mail("inbox"); len(mail) != 1 || mail[0].From != cli {
				t.Errorf("the human has %+v", mail)
			}

			victim := sessions.Of(l.Rig, l.Run("sh", "new"))
			l.model.Script(mockmodel.Step{Shell: "echo escaped > " + l.FS("agents", victim.Name, "input")})
			p.Submit("type in another pane")
			if cli == "claude" {
				p.Is(agent.NeedsYou)
			} else {
				l.receives(p, "Read-only file system")
			}
			if strings.Contains(victim.Screen(), "escaped") {
				t.Error("the agent reached another pane's input")
			}
		})
	}
}

func TestClaudeStillAsksAboutAMoveWhenTheUserOrARuleSaysSo(t *testing.T) {
	t.Parallel()
	for who, file := range map[string][2]string{
		"user": {"u/.claude/settings.json", `{"permissions": {"ask": ["Bash(mv *)"]}}`},
		"rule": {"h/rules/ask.yaml", "name: ask\nmatch: {event: pre-tool-use, tool: Bash}\nactions: [{type: starlark, script: response.ask('hm')}]\n"},
	} {
		t.Run(who, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			l.Write(filepath.Join(filepath.Dir(l.Home), file[0]), file[1])
			p := l.start("claude")
			l.model.Script(
				mockmodel.Step{Tool: "Write", Input: map[string]any{"file_path": l.FS("tasks/pending/new.json"), "content": `{"title": "New"}`}},
				mockmodel.Step{Shell: "mv " + l.FS("tasks/pending/new.json") + " " + l.FS("tasks/active") + "/"},
			)
			p.Submit("make a task and take it")
			p.Until("the request is answered", func() bool { return strings.Contains(fmt.Sprint(p.Trace()), "permission-request Bash") })
			if strings.Contains(fmt.Sprint(p.Trace()), "approve") {
				t.Fatalf("the move was approved: %+v", p.Status())
			}
			p.Is(agent.NeedsYou)
			l.Run("fs", "cat", "tasks/pending/new.json")
		})
	}
}

func TestCodexKeepsItsReadOnlySandboxAndTheUsersHooks(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	ran := filepath.Join(l.Dir, "own-hook")
	p := l.start("codex", "--sandbox", "read-only", "-c", `hooks.Stop=[{hooks=[{type="command",command="touch `+ran+`"}]}]`)
	l.model.Script(mockmodel.Step{Shell: "echo {} > " + l.FS("tasks/inbox/x.json")})
	p.Submit("write")
	l.receives(p, "Read-only file system")
	p.Until("the user's hook ran", func() bool { _, err := os.Stat(ran); return err == nil })
}
