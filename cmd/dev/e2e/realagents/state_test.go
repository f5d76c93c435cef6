//go:build agents && linux

package realagents

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
	"ragtime/mux/trace"
)

func TestStateAfterEscAnErrorClearAndACrash(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		p := l.start(cli)
		l.busy(p, mockmodel.Step{})
		l.Run("send", cli, "sent before Esc")
		p.Keys("\x1b")
		l.receives(p, "sent before Esc")
		p.HasRead(1)
		p.Is(agent.Idle)
		p.Keys("\x15") // Claude Code has put the prompt back as a draft
		p.Until("the prompt is empty", func() bool { return !strings.Contains(p.Screen(), "❯\u00a0get busy") })

		l.busy(p, mockmodel.Step{Status: 400})()
		p.Is(agent.Idle)

		before := p.Status().Conversation
		p.Submit("/clear")
		l.Run("send", cli, "after the clear")
		l.receives(p, "after the clear")
		l.receives(p, "You are "+cli+", one of the agents")
		p.Is(agent.Idle)
		if after := p.Status().Conversation; after == before {
			t.Errorf("the conversation is still %s", after)
		}

		rig.Check(t, syscall.Kill(p.Status().PID, syscall.SIGKILL))
		p.Is(agent.Exited)
	})
}

// The tool is silent for longer than any wait of Ragtime's own.
func TestALongSilentToolIsWorkUntilEsc(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		p := l.start(cli, map[string][]string{"claude": {"--allowedTools", "Bash"}, "gemini": {"--yolo"}}[cli]...)
		// Codex asks its model again when a command outlasts a few seconds; this one never answers.
		l.model.Script(mockmodel.Step{Shell: "touch started; sleep 12; touch late; sleep 1000"})
		l.model.Think(func(mockmodel.Request) mockmodel.Step { return mockmodel.Step{After: t.Context().Done()} })
		p.Submit("take your time")
		made := func(file string) bool { return l.TrySh("test -e project/"+file).Code == 0 }
		p.Until("the tool starts", func() bool { return made("started") })
		l.Run("send", cli, "after the tool")
		p.Until("the tool has been silent for long", func() bool {
			if s := p.Status(); s.State != agent.Working || s.Unread != 1 {
				t.Fatalf("it is %s with %d unread; want working with 1", s.State, s.Unread)
			}
			return made("late")
		})
		l.model.Think(func(mockmodel.Request) mockmodel.Step { return mockmodel.Step{} })
		l.Run("send", "--now", cli, "just before Esc")
		p.Keys("\x1b")
		l.receives(p, "just before Esc")
		l.receives(p, "after the tool")
		p.HasRead(2)
		p.Is(agent.Idle)
	})
}

func TestClaudeTakesMailWhileABackgroundCommandRuns(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	p := l.start("claude", "--allowedTools", "Bash")
	l.model.Script(mockmodel.Step{Tool: "Bash", Input: map[string]any{"command": "tail -f /dev/null", "run_in_background": true}})
	p.Submit("start a server")
	p.Until("the turn ends", func() bool { return strings.Contains(fmt.Sprint(p.Trace()), " stop ") })
	p.Is(agent.Idle)
	l.sendAsPeer("claude", "beside the server")
	l.receives(p, "beside the server")
	p.HasRead(1)
	p.Is(agent.Idle)
	l.busy(p, mockmodel.Step{Status: 400})()
	p.Is(agent.Idle)
}

func TestClaudeTakesMoreMailThanItAllowsContinuedTurns(t *testing.T) {
	t.Parallel()
	const messages = 12
	l := newLab(t)
	p := l.start("claude")
	finish := l.busy(p, mockmodel.Step{})
	for n := range messages {
		l.Run("send", "claude", numberedLines(5000+n)) // no two fit in one answer
	}
	finish()
	p.HasRead(messages)
	p.Is(agent.Idle)
	for n := range messages {
		l.receives(p, numberedLines(5000+n))
	}
}

func TestAnAgentTypedInAShellIsCorrelated(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		l.Write(".bashrc", "PATH=$RAGTIME_AGENTS/node_modules/.bin:$PATH\n") // ahead of the shims, as installers do
		l.Run("sh", "new", "--name", "work", "--cwd", l.project, "--size", "120x40", "--env", "RAGTIME_AGENTS="+os.Getenv("RAGTIME_AGENTS"))
		sessions.Of(l.Rig, "work").Submit(strings.Join(commands[cli], " "))
		p := l.ready("work")
		l.model.Script(mockmodel.Step{Shell: "echo traced"})
		l.Run("send", "work", "go")
		p.Until("the tool call is traced", func() bool {
			return slices.ContainsFunc(p.Trace(), func(e trace.Entry) bool {
				return e.Event == "post-tool-use" && e.Summary == "echo traced" && e.ShellID == p.Status().ShellID && e.Agent == cli
			})
		})
		p.Is(agent.Idle)
		p.Submit(map[string]string{"claude": "/exit", "codex": "/quit", "gemini": "/quit"}[cli])
		p.Is(agent.Shell)
	})
}

func TestAConversationResumesAfterARestart(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		p := l.start(cli)
		l.Run("send", cli, "remember the word marmalade")
		l.receives(p, "marmalade")
		p.HasRead(1)
		p.Is(agent.Idle)
		conversation := p.Status().Conversation
		l.Run("stop")
		l.Run("mount")
		p.Keys("\r")
		l.ready(cli)
		l.Run("send", cli, "what was the word?")
		l.receives(p, "what was the word?")
		l.receives(p, "marmalade")
		if resumed := p.Status().Conversation; resumed != conversation {
			t.Errorf("the conversation is %s; want %s", resumed, conversation)
		}
	})
}

func TestRulesDenyToolsAndAddContext(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		l.Write(filepath.Join(l.Home, "rules", "guard.yaml"), `name: guard
match: {event: pre-tool-use|post-tool-use}
actions:
  - type: starlark
    script: |
      if event.event_type == "post-tool-use":
          response.inject_context("context from a rule")
      elif "forbidden" in event.tool_input["command"]:
          response.deny("a rule says no")
      elif "doubtful" in event.tool_input["command"]:
          response.ask("a rule wonders")
`)
		rig.Matches(t, "guard", func() string { return l.Run("rules", "list") })
		p := l.start(cli)
		l.model.Script(mockmodel.Step{Shell: "echo forbidden"}, mockmodel.Step{Shell: "echo fine"}, mockmodel.Step{Shell: "echo doubtful"})
		p.Submit("go")
		p.Until("the model hears of the denial", func() bool { return strings.Contains(l.model.Context(), "a rule says no") })
		l.receives(p, "context from a rule")
		if cli == "codex" {
			l.receives(p, "the user must approve this first: a rule wonders")
		} else {
			p.Is(agent.NeedsYou)
		}
	})
}

func TestClaudeKeepsTheUsersHooksStatusLineAndInstructions(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	hook := func(file string) string {
		return fmt.Sprintf(`"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch %s/%s"}]}]}`, l.Dir, file)
	}
	settings := `{"statusLine": {"type": "command", "command": "grep -c session_id | sed 's/^/my line /'"}, ` + hook("home-hook") + "}"
	l.Write(".claude/settings.json", settings)
	p := l.start("claude", "--append-system-prompt", "my own instructions", "--settings", "{"+hook("flag-hook")+"}")
	p.Submit("hello")
	l.receives(p, "my own instructions")
	p.Shows("my line 1")
	p.Until("both hooks ran", func() bool { return l.TrySh("ls home-hook flag-hook").Code == 0 })
	p.Until("usage is reported", func() bool {
		s := p.Status()
		return s.Model != "" && s.ContextPercent != nil && s.CostUSD != nil && *s.CostUSD > 0
	})
	if now := l.Sh("cat .claude/settings.json"); now != settings {
		t.Errorf("the settings became %s", now)
	}
}
