package agents

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

func TestSilenceIsNotIdleness(t *testing.T) {
	for _, flag := range []string{"--no-wake", "--no-reports"} {
		t.Run(flag, func(t *testing.T) {
			r := newRig(t)
			p := sessions.StandIn(r, "a", flag)
			p.Submit("run: sleep 1000")
			p.Until("the tool runs", func() bool { return p.Status().Detail == "Bash sleep 1000" })
			r.Fails(124, "timed out", "sh", "wait", "a", "--state", "idle", "--timeout", "6s") // past every patience
		})
	}
}

func TestStateAfterEscAnErrorClearAndACrash(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	busy(r, p, "")
	p.Keys("\x1b")
	p.Is(agent.Idle)

	p.Submit("ask: true")
	p.Is(agent.NeedsYou)
	want(t, "the detail", p.Status().Detail, "Bash true")
	p.Keys("\x1b")
	p.Is(agent.Idle)

	busy(r, p, "fail:")()
	p.Is(agent.Idle)

	before := p.Status().Conversation
	p.Submit("/clear")
	p.Until("the conversation is new", func() bool { return p.Status().Conversation != before })
	p.Is(agent.Idle)

	rig.Check(t, syscall.Kill(p.Status().PID, syscall.SIGKILL))
	p.Is(agent.Exited)
	want(t, "the trace is kept", len(p.Trace()) > 0, true)
}

func TestADialogNeedsYouThoughHooksSayWorking(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a", "--no-reports")
	p.Submit(`run: printf '\033[2J\033[HDo you want to proceed?' >/dev/tty; sleep 1000`)
	p.Is(agent.NeedsYou)
}

func TestUsageIsShownAndCostAddsUpOverClear(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	p.Submit("usage: 10 0.25\nusage: 40 1.5\nusage: 5 0.25")
	p.Until("the usage is in", func() bool { s := p.Status(); return s.ContextPercent != nil && *s.ContextPercent == 5 })
	want(t, "the cost", *p.Status().CostUSD, 1.75)
	want(t, "the model", p.Status().Model, "stand-in")
}

// logEvents makes a rule keep agents' events, and returns a function that lists them.
func logEvents(r *rig.Rig) func() string {
	addRule(r, "diary", "{event: agent-start|agent-idle|agent-exit}\nvfs: [{root: diary, table: diary, dirs: [{name: all}]}]",
		`db.table("diary").upsert("%d-%s-%s" % (100 + db.table("diary").count(), event.session_id, event.event_type), {})`)
	return func() string {
		return strings.NewReplacer(".json", "", "\n", " ").Replace(r.Run("fs", "ls", "diary/all"))
	}
}

func TestAnAgentInALivingShellStartsAndExits(t *testing.T) {
	r := newRig(t)
	events := logEvents(r)
	sessions.InstallStandIn(r)
	r.Run("task", "add", "T", "--id", "t", "--state", "pending")
	p := sessions.Of(r, r.Run("sh", "new", "--name", "a"))
	p.Submit("claude")
	rig.Matches(t, `^100-a-agent-start 101-a-agent-idle$`, events)
	p.Submit("run: rt fs mv tasks/pending/t.json tasks/active/")
	p.Until("it holds the task", func() bool { return p.Status().Task == "t" })
	p.Submit("run: kill -9 $PPID")
	p.Is(agent.Shell)
	rig.Matches(t, `agent-exit$`, events)
	rig.Matches(t, "t.json", func() string { return r.Run("fs", "ls", "tasks/pending") })
	want(t, "the task", p.Status().Task, "")
}

func TestAScriptActsAsItselfFromItsFirstWrite(t *testing.T) {
	r := mountedRig(t)
	events := logEvents(r)
	r.Run("sh", "new", "--name", "w", "--", "sh", "-c", "echo hi >$FS/messages/human/inbox/1.json")
	rig.Matches(t, `^100-w-agent-start 101-w-agent-exit$`, events)
	want(t, "the sender", sessions.Of(r, "human").Mail("inbox")[0].From, "w")
}

func TestAnAgentResumesWithItsFlagsAndGetsItsMail(t *testing.T) {
	for _, how := range []string{"stop", "crash"} {
		t.Run(how, func(t *testing.T) {
			r := newRig(t)
			p := sessions.StandIn(r, "a", "--on-text", "true", "the first prompt")
			p.Receives("\nthe first prompt\n")
			p.Is(agent.Idle)
			busy(r, p, "")
			r.Run("send", "a", "while you were out")
			conversation := p.Status().Conversation
			if how == "stop" {
				r.Run("stop")
			} else {
				r.Run("sh", "new") // which stores the layout before it returns
				r.PowerCut()
			}
			rig.Eventually(t, "a server starts", func() bool { return r.Try("start").Code == 0 })
			p.Is(agent.Exited)
			want(t, "resumable", p.Status().Resumable, true)
			p.Keys("\r")
			p.Receives(`started with ["--on-text" "true" "--resume" "` + conversation + `"`)
			p.Receives("while you were out")
			p.Receives("\nthe first prompt\n")
			p.HasRead(1)
		})
	}
}

func TestAnOutsideAgentHasANameMailAndAnEnd(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	r.Run("setup", "claude")
	r.Run("start")
	terminal := r.Terminal(80, 24, "claude")
	p := sessions.Of(r, strings.TrimSuffix(rig.Matches(t, "^claude-", func() string { return r.Run("fs", "ls", "agents") }), "/"))
	want(t, "its files", strings.Join(strings.Fields(r.Run("fs", "ls", "agents/"+p.Name)), " "), "events.jsonl status.json")
	r.Run("send", p.Name, "--wait", "run: rt send human hello")
	human := sessions.Of(r, "human")
	human.Until("it has mail", func() bool { return len(human.Mail("inbox")) == 1 })
	want(t, "the sender", human.Mail("inbox")[0].From, p.Name)
	p.Is(agent.Idle)

	r.Run("stop")
	r.Run("start")
	r.Run("send", p.Name, "after the restart")
	terminal.Type("hello\r")
	p.HasRead(2)
	r.Fails(1, "its own terminal", "sh", "kill", "--forget", p.Name)
	terminal.Type("/exit\r")
	p.Is(agent.Exited)
	r.Run("sh", "kill", "--forget", p.Name)
	want(t, "the sessions", r.Run("fs", "ls", "agents"), "")
}

func TestExitedOutsideAgentsAreBounded(t *testing.T) {
	r := newRig(t)
	r.Write(filepath.Join(r.Home, "config.yaml"), "retention: {exited_sessions: 2}\n")
	r.Write("agent", "#!/bin/sh\necho '{\"hook_event_name\": \"Stop\"}' | rt hook --agent codex\ntrue\n")
	r.Run("start")
	r.Sh("./agent; ./agent; ./agent; ./agent")
	rig.Matches(t, `\A(codex-\S+\s+){2}(o\w+\s*){2}\z`, func() string { return r.Sh("rt fs ls agents; ls $RAGTIME_HOME/outside") })
}

func TestWhatNeedsYouIsCountedAndEnds(t *testing.T) {
	r := newRig(t)
	a, b := sessions.StandIn(r, "asker"), sessions.StandIn(r, "finisher")
	r.Run("sh", "new", "--name", "mine")
	terminal := r.Terminal(140, 30, "rt sh attach mine")
	terminal.Wait("mine")
	a.Submit("ask: true")
	terminal.Wait("1 needs you")
	b.Submit("hello")
	terminal.Wait("2 need")
	terminal.Keys("C-b", "!")
	terminal.Wait("Do you want to proceed")
	terminal.Keys("Enter")
	a.Is(agent.Idle) // a turn that ended out of sight would need the human again
	terminal.Wait("1 needs you")
	terminal.Keys("C-b", "!")
	terminal.WaitGone(`\d needs? you`)
}

// worker is a stand-in with the task t to claim.
func worker(r *rig.Rig) sessions.Pane {
	p := sessions.StandIn(r, "w")
	r.Run("task", "add", "T", "--id", "t", "--state", "pending")
	return p
}

const claim = "run: rt task next\n"

func TestAnAgentAtAUsageLimitIsLeftAloneAndThenCarriesOn(t *testing.T) {
	r := newRig(t)
	p := worker(r)
	p.Submit(claim + "limit: resets in 2 hours")
	p.Is(agent.Limited)
	p.Until("two hours are left", func() bool { return time.Until(p.Status().Until).Round(time.Hour) == 2*time.Hour })
	rig.Matches(t, `limited \(until \w+ \d\d:\d\d\) +t `, func() string { return r.Run("sh", "list") })
	r.Run("send", "w", "for later", "--now")
	p.Holds("usage limit")
	want(t, "unread, with no reminder", p.Status().Unread, 1)

	p.Submit("limit: resets in 1 second")
	p.Receives("Your usage limit should be over")
	p.Receives("You still hold task t")
	rig.Matches(t, `(?s)for later.*should be over.*still hold`, p.Context)
	want(t, "its tries", rig.JSON[struct{ Attempts int }](r, "fs", "cat", "tasks/active/t.json").Attempts, 0)
}

func TestAWorkerThatWaitsForItsSubagentIsWorkingAndHearsItsMail(t *testing.T) {
	r := newRig(t)
	p := worker(r)
	const wait = `last: Stop {"background_tasks": [{"type": "subagent"}]}`
	p.Submit(claim + wait)
	p.Until("it waits", func() bool { s := p.Status(); return s.State == agent.Working && s.Detail == "waiting for a subagent" })
	r.Run("send", "w", "--wait", `hook: PostToolUseFailure {"tool_name": "Bash", "error": "Exit code 2"}`+"\n"+wait)
	rig.Matches(t, "Bash +→ failed +Exit code 2", func() string { return r.Run("log", "--agent", "w") })
	p.Until("it waits again", func() bool { return p.Status().Detail == "waiting for a subagent" })
	want(t, "it was reminded", strings.Contains(p.Context(), "still hold"), false)
	p.Submit("the subagent's result")
	p.Receives("You still hold task t")
}
