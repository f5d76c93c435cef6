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
)

func numberedLines(bytes int) string {
	var text strings.Builder
	for i := 0; text.Len() < bytes; i++ {
		fmt.Fprintf(&text, "line %d of %d, with ünïcödé & <tags> & \"quotes\".\n", i, bytes)
	}
	return strings.TrimSpace(text.String())
}

// sendAsPeer sends from a session, which a CLI may be woken for. The human's mail is typed.
func (l *lab) sendAsPeer(to, text string) {
	l.T.Helper()
	sessions.Of(l.Rig, l.Run("sh", "new", "--", "rt", "send", to, text)).Is(agent.Exited)
}

// busy starts a turn that lasts until the result is called, and then goes on with the steps.
func (l *lab) busy(p sessions.Pane, steps ...mockmodel.Step) (finish func()) {
	l.T.Helper()
	gate, before := make(chan struct{}), len(l.model.Requests())
	steps[0].After = gate
	l.model.Script(steps...)
	p.Submit("get busy")
	p.Until("the model is asked", func() bool { return len(l.model.Requests()) > before })
	p.Is(agent.Working)
	return func() { close(gate) }
}

func TestMailReachesTheModelOnceWholeAndInOrder(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		p := l.start(cli)
		long := numberedLines(20_000)
		l.Run("send", cli, long)
		l.receives(p, long)
		l.receives(p, "You are "+cli+", one of the agents")
		p.HasRead(1)
		p.Is(agent.Idle)

		l.sendAsPeer(cli, "/clear\x1b[201~ is only text")
		l.receives(p, "/clear[201~ is only text")
		p.HasRead(2)
		p.Is(agent.Idle)

		finish := l.busy(p, mockmodel.Step{})
		second := numberedLines(8_000)
		l.Run("send", cli, "first of two")
		l.Run("send", cli, second)
		if unread := len(p.Mail("inbox")); unread != 2 {
			t.Fatalf("%d messages are unread during the turn; want 2", unread)
		}
		finish()
		l.receives(p, second)
		l.receives(p, "first of two")
		if all := l.model.Context(); strings.Index(all, "first of two") > strings.Index(all, second) {
			t.Error("the messages changed places")
		}
		if via := p.HasRead(4)[3].Via; via != "turn-end" {
			t.Errorf("delivered via %s; want turn-end", via)
		}
		p.Is(agent.Idle)

		finish = l.busy(p, mockmodel.Step{Shell: "echo hello"})
		urgent := numberedLines(9_000)
		l.Run("send", "--now", cli, urgent)
		finish()
		if cli == "gemini" {
			urgent = strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(urgent)
		}
		l.receives(p, urgent)
		if via := p.HasRead(5)[4].Via; via != "tool-call" {
			t.Errorf("delivered via %s; want tool-call", via)
		}
		p.Is(agent.Idle)
		l.receives(p, long)
	})
}

func TestUrgentMailOutlivesARefusedToolAndMailAttachesNoFile(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		p := l.start(cli)
		finish := l.busy(p, mockmodel.Step{Shell: "touch approved", Escalate: true})
		l.Run("send", "--now", cli, "urgent words")
		finish()
		p.Is(agent.NeedsYou)
		p.Keys("\x1b")
		p.HasRead(1)
		p.Is(agent.Idle)

		l.Write("project/private.txt", "not for the model")
		l.Run("send", cli, `see @private.txt (@private.txt) "@private.txt" 。@private.txt @"private.txt" or bob@example.com, thanks`)
		l.receives(p, "example.com, thanks")
		l.receives(p, "urgent words")
		if all := l.model.Context(); strings.Contains(all, "not for the model") || strings.Contains(all, "bob @") {
			t.Errorf("the CLI took an @ for a file:\n%s", all[strings.LastIndex(all, "[ragtime message"):])
		}
	})
}

func TestMailLeavesDraftsAndDialogsAlone(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		p := l.start(cli)
		p.Keys("half a thought")
		p.Shows("half a thought")
		l.Run("send", cli, "around the draft")
		if cli == "claude" {
			p.HasRead(1)
			p.Is(agent.Idle)
			p.Shows("❯.half a thought$")
		} else {
			p.Holds("draft")
		}
		p.Keys("\x15")
		p.Until("the draft is gone", func() bool { return !strings.Contains(p.Screen(), "half a thought") })
		l.receives(p, "around the draft")
		p.HasRead(1)
		p.Is(agent.Idle)
		if strings.Contains(l.model.Context(), "half a thought") {
			t.Fatal("the draft was submitted")
		}

		l.model.Script(mockmodel.Step{Shell: "touch approved", Escalate: true})
		p.Submit("ask me")
		p.Is(agent.NeedsYou)
		l.Run("send", cli, "behind the dialog")
		p.Holds("dialog")
		if result := l.TrySh("echo yes >$FS/agents/" + cli + "/input"); result.Code == 0 {
			t.Error("input was taken during a dialog")
		}
		p.Keys("\x1b")
		l.receives(p, "behind the dialog")
		p.HasRead(2)
		if _, err := os.Stat(filepath.Join(l.project, "approved")); err == nil {
			t.Error("the dialog was answered")
		}
	})
}

func TestTheLeftArrowDoesNotTakeClaudeAwayFromItsMail(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	p := l.start("claude")
	l.Run("send", "claude", "--wait", "before the arrow")
	p.Is(agent.Idle)
	p.Keys("\x1b[D")
	l.Run("send", "claude", "after the arrow")
	l.receives(p, "after the arrow")
	p.HasRead(2)
	p.Is(agent.Idle)
	if screen := p.Screen(); !strings.Contains(screen, "after the arrow") || strings.Contains(screen, "for agents") {
		t.Errorf("the agent view is on offer or on show:\n%s", screen)
	}
}

func TestAnOutsideAgentIsTracedAndGetsMail(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		l.Run("setup", cli)
		gate := make(chan struct{})
		l.model.Script(mockmodel.Step{After: gate})
		command := strings.Join(commands[cli], " ") + map[string]string{"codex": " --dangerously-bypass-hook-trust", "gemini": " -i"}[cli]
		l.Terminal(120, 40, "cd project && exec "+command+" hello")
		rig.Eventually(t, "the model is asked", func() bool { return len(l.model.Requests()) > 0 })
		p := sessions.Of(l.Rig, strings.TrimSuffix(l.Run("fs", "ls", "agents"), "/"))
		p.Is(agent.Working)
		l.Run("send", p.Name, "hello out there")
		close(gate)
		l.receives(p, "hello out there")
		p.HasRead(1)
		p.Is(agent.Idle)
		l.Run("send", p.Name, "while you rest")
		if cli == "claude" {
			l.receives(p, "while you rest")
		} else {
			p.Holds("next turn")
		}
		rig.Check(t, syscall.Kill(p.Status().PID, syscall.SIGKILL))
		p.Is(agent.Exited)
	})
}

func TestAHeadlessAgentIsTracedAndEnds(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		flags := []string{"-p"}
		if cli == "codex" {
			flags = []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"}
		}
		l.Run(slices.Concat([]string{"sh", "new", "--name", "once", "--cwd", l.project, "--"}, commands[cli], flags, []string{"say ok"})...)
		p := sessions.Of(l.Rig, "once")
		p.Is(agent.Exited)
		if !strings.Contains(fmt.Sprint(p.Trace()), "say ok") {
			t.Errorf("the prompt is not in the trace:\n%s", p.Screen())
		}
	})
}

func TestMailReachesAnAgentInASmallPane(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		l.Run(slices.Concat([]string{"sh", "new", "--name", "small", "--size", "30x11", "--cwd", l.project, "--"}, commands[cli])...)
		p := l.ready("small")
		for n, text := range []string{"a short one", numberedLines(150)} {
			l.Run("send", "small", text)
			l.receives(p, text)
			if via := p.HasRead(n + 1)[n].Via; via != "paste" {
				t.Errorf("delivered via %s; want paste, in\n%s", via, p.Screen())
			}
			p.Is(agent.Idle)
		}
	})
}

func TestMailLeavesADraftTypedInTheUIAlone(t *testing.T) {
	each(t, func(t *testing.T, l *lab, cli string) {
		p := l.start(cli)
		ui := l.Terminal(150, 40, "rt")
		ui.Wait(cli + ".*idle")
		ui.Type("my own words")
		ui.Wait("my own words")
		l.Run("send", cli, "beside the draft")
		if cli == "claude" {
			p.HasRead(1)
			p.Is(agent.Idle)
		} else {
			p.Holds("draft")
		}
		if strings.Contains(l.model.Context(), "my own words") {
			t.Fatal("the draft was submitted")
		}
		ui.Keys("Enter")
		l.receives(p, "my own words\n")
		l.receives(p, "beside the draft")
		p.HasRead(1)
	})
}
