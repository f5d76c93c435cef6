//go:build agents && linux

package realagents

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
	"ragtime/mux/harness"
	"ragtime/mux/trace"
)

// trial is one CLI on its way through the checks.
type trial struct {
	*lab
	habits
	cli *harness.Harness
	p   sessions.Pane
}

// checks run in this order on one agent, since a start is slow. Each leaves it idle, and
// returns its cell of the manual's table. What no CLI may get wrong fails the test.
var checks = []struct {
	row string
	run func(*trial) string
}{
	{versionRow, (*trial).version},
	{"set-up, in a pane", (*trial).startInShell},
	{"mail at a turn's end and at a tool call", (*trial).mailWhenBusy},
	{"mail when idle", (*trial).mailWhenIdle},
	{"reports", (*trial).usage},
	{"the trace marks a failed command", (*trial).failedCommand},
	{"the trace has a turn's answer", (*trial).answer},
	{"a rule denies a tool", (*trial).ruleDenies},
	{"a rule asks", (*trial).ruleAsks},
	{"its own dialogs hold mail", (*trial).ownDialog},
	{"`rt answer`", (*trial).answerDialogs},
	{"last words in `rt needs`", (*trial).lastWords},
	{"a rule denies a permission request, with its reason", (*trial).ruleDeniesARequest},
	{"a rule approves", (*trial).ruleApproves},
	{"claims a task with no prompt", (*trial).claim},
	{"state after Esc or an API error", (*trial).interruptions},
	{"subagents get no mail", (*trial).subagent},
	{"resume", (*trial).resume},
	{"a usage limit", (*trial).limit},
	{"briefed after compaction", (*trial).compaction},
	{"in a small pane, and after a new conversation", (*trial).smallPaneAndClear},
	{"traced with no prompt, as with `-p`", (*trial).headless},
	{"started elsewhere, mail comes", (*trial).outside},
}

func TestConformance(t *testing.T) {
	goFirst.Add(1)
	defer goFirst.Done()
	t.Parallel()
	var seen sync.Map
	t.Cleanup(func() { compareTable(t, &seen) })
	for _, cli := range clis.Builtin() {
		t.Run(cli.Name, func(t *testing.T) {
			goFirst.Add(1)
			t.Parallel()
			takePlace(t)
			goFirst.Done()
			c := &trial{lab: furnish(t), habits: habitsOf[cli.Name], cli: cli}
			c.p = sessions.Of(c.Rig, "work")
			var column []string
			for _, check := range checks {
				start := time.Now()
				column = append(column, check.run(c))
				t.Logf("%s, %s: %s (%.1f s)", cli.Name, check.row, column[len(column)-1], time.Since(start).Seconds())
			}
			seen.Store(cli.Name, column)
		})
	}
}

func yesOrNo(yes bool) string { return map[bool]string{true: "yes", false: "no"}[yes] }

func (c *trial) send(words ...string) { c.Run(slices.Concat([]string{"send", "work"}, words)...) }

// settle waits until all mail is read and the agent is idle, and returns how the last message went.
func (c *trial) settle() (via string) {
	c.T.Helper()
	c.p.Until("it is idle, with no mail", func() bool { s := c.p.Status(); return s.State == agent.Idle && s.Unread == 0 })
	read := c.p.Mail("read")
	return read[len(read)-1].Via
}

// try has the model run a command, and waits for a dialog or for the turn's end.
func (c *trial) try(step mockmodel.Step) (asked bool) {
	c.T.Helper()
	before := len(c.model.Requests())
	c.model.Script(step)
	c.p.Submit("try it")
	c.p.Until("it asks or goes on", func() bool {
		state := c.p.Status().State
		asked = state == agent.NeedsYou && dialogChoice.MatchString(c.p.Screen())
		return asked || state == agent.Idle && len(c.model.Requests()) > before+1
	})
	return asked
}

var dialogChoice = regexp.MustCompile(`(?i)\byes\b|allow once`)

func (c *trial) refuse() {
	press(c.p, escape)
	c.settle()
}

func (c *trial) traced(match func(trace.Entry) bool) bool {
	return slices.ContainsFunc(c.p.Trace(), match)
}

func (c *trial) version() string {
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(c.Sh(c.cli.Program + " --version"))
	if version != c.cli.Tested && !latest() {
		c.T.Errorf("%s is installed, but its description names %s", version, c.cli.Tested)
	}
	return version
}

var firstMail = numberedLines(20_000)

const guardRule = `name: guard
match: {event: pre-tool-use|permission-request|post-tool-use}
actions:
  - type: starlark
    script: |
      command = str(event.tool_input)
      if event.event_type == "post-tool-use":
          if "fine" in command:
              response.inject_context("context from a rule")
      elif "forbidden" in command:
          response.deny("a rule says no")
      elif "by-hand" in command and event.event_type == "permission-request":
          response.deny("use the Makefile")
      elif "doubtful" in command:
          response.ask("a rule wonders")
      elif "approved" in command:
          response.approve("a rule agrees")
`

// The mail is there before the CLI has started.
func (c *trial) startInShell() string {
	c.Write(filepath.Join(c.Home, "rules", "guard.yaml"), guardRule)
	c.Write(".bashrc", "PATH="+installed()+":$PATH\n") // ahead of the shims, as installers do
	c.Run("sh", "new", "--name", "work", "--cwd", c.project, "--size", "130x40")
	c.send(firstMail)
	c.p.Submit(c.command)
	c.ready("work")
	c.receives(c.p, firstMail)
	c.receives(c.p, "You are work, one of the agents")
	if c.settle(); c.p.Status().NoHooks != "" || c.p.Status().Agent != c.cli.Name {
		c.T.Fatalf("the session is %+v", c.p.Status())
	}
	if c.cli.AtSetup.Needed {
		return "`rt setup " + c.cli.Name + "`"
	}
	return "none"
}

func (c *trial) mailWhenIdle() string {
	c.Write("project/private.txt", "not for the model")
	c.send("/clear\x1b[201~ see @private.txt (@private.txt) \"@private.txt\" 。@private.txt or bob@example.com, thanks")
	c.receives(c.p, "/clear[201~ see")
	if c.settle(); c.has("not for the model") || c.has("bob @") {
		c.T.Error("the CLI took an @ for a file")
	}

	c.p.Keys("half a thought")
	c.p.Shows("half a thought")
	c.sendAsPeer("work", "around the draft")
	c.p.Until("the mail is taken or held", func() bool {
		return c.has("around the draft") || !c.wakes && strings.Contains(c.p.Status().Held, "draft")
	})
	cell := "pasted"
	if c.has("around the draft") {
		cell = "woken, even over a draft"
		c.settle()
	}
	if c.has("half a thought") {
		c.T.Fatal("the draft was submitted")
	}
	c.Run("sh", "send", "work", " and the rest", "--enter")
	c.receives(c.p, "around the draft")
	c.p.Until("the draft arrives whole", func() bool { return c.has("half a thought and the rest\n") })
	c.settle()
	return cell
}

func (c *trial) mailWhenBusy() string {
	finish, second := c.busy(c.p, mockmodel.Step{}), numberedLines(8_000)
	c.send("first of two")
	c.send(second)
	if unread := c.p.Status().Unread; unread != 2 {
		c.T.Fatalf("%d messages are unread during the turn; want 2", unread)
	}
	finish()
	c.receives(c.p, second)
	c.receives(c.p, "first of two")
	if all := c.model.Context(); strings.Index(all, "first of two") > strings.Index(all, second) {
		c.T.Error("the messages changed places")
	}
	atEnd := c.settle()

	finish, urgent := c.busy(c.p, mockmodel.Step{Shell: "echo hello"}), numberedLines(9_000)
	c.send("--now", urgent)
	finish()
	c.p.Until("the model has the urgent mail once", func() bool { return strings.Count(html.UnescapeString(c.model.Context()), urgent) == 1 })
	if atTool := c.settle(); atEnd != "turn-end" || atTool != "tool-call" {
		c.T.Errorf("mail went via %s and %s", atEnd, atTool)
	}
	if !c.traced(func(e trace.Entry) bool {
		return e.Event == "post-tool-use" && e.Summary == "echo hello" && e.Agent == c.cli.Name
	}) {
		c.T.Errorf("the tool call is not in the trace: %+v", c.p.Trace())
	}
	return "yes"
}

func (c *trial) usage() string {
	if c.cli.ReportsCost {
		c.p.Until("it reports a cost", func() bool { cost := c.p.Status().CostUSD; return cost != nil && *cost > 0 })
	}
	var reported []string
	s := c.p.Status()
	for i, is := range []bool{s.Model != "", s.ContextPercent != nil, s.CostUSD != nil} {
		if is {
			reported = append(reported, []string{"model", "context", "cost"}[i])
		}
	}
	if reported == nil {
		return "nothing"
	}
	return strings.Join(reported, ", ")
}

func (c *trial) failedCommand() string {
	isResult := func(e trace.Entry) bool { return e.Event == trace.ToolResult && e.Summary == "ls missing" }
	c.try(mockmodel.Step{Shell: "ls missing"})
	c.p.Until("the trace has its result", func() bool { return c.traced(isResult) })
	if c.traced(func(e trace.Entry) bool { return e.Failed && e.Summary != "ls missing" }) {
		c.T.Errorf("a command that worked is marked as failed: %+v", c.p.Trace())
	}
	// On a busy machine a CLI may itself miss what a short command prints, so the trace need have only what the model got.
	marked := c.traced(func(e trace.Entry) bool {
		return isResult(e) && e.Failed && strings.Contains(e.Output, "No such file") == c.has("No such file")
	})
	if !marked {
		c.T.Logf("the trace: %+v", c.p.Trace())
	}
	return yesOrNo(marked)
}

func (c *trial) answer() string {
	const answer = "It is done, and well."
	c.model.Script(mockmodel.Step{Text: answer})
	c.send("how did it go?")
	c.p.Until("it has answered", func() bool { return c.p.Status().LastAnswer == answer })
	c.settle()
	return yesOrNo(c.traced(func(e trace.Entry) bool { return e.Answer == answer }))
}

func (c *trial) ruleDenies() string {
	c.model.Script(mockmodel.Step{Shell: "echo forbidden"}, mockmodel.Step{Shell: "echo fine"})
	c.p.Submit("go")
	c.receives(c.p, "context from a rule")
	c.settle()
	if !c.has("a rule says no") || c.traced(func(e trace.Entry) bool {
		return e.Event == "post-tool-use" && !e.Failed && e.Summary == "echo forbidden"
	}) {
		c.T.Errorf("the tool was not denied: %+v", c.p.Trace())
	}
	if !c.traced(func(e trace.Entry) bool { return e.Summary == "echo fine" && e.Output == "fine" }) {
		c.T.Errorf("the trace lacks what the next tool printed: %+v", c.p.Trace())
	}
	return "yes"
}

func (c *trial) ruleAsks() string {
	if c.try(mockmodel.Step{Shell: "echo doubtful"}) {
		c.refuse()
		return "yes"
	}
	c.receives(c.p, "the user must approve this first: a rule wonders")
	return "as a denial"
}

func (c *trial) ownDialog() string {
	if !c.try(mockmodel.Step{Shell: "touch unwanted", Escalate: true}) {
		return "it never asks"
	}
	c.send("--now", "behind the dialog")
	c.p.Holds("dialog")
	if c.TrySh("echo yes >$FS/agents/work/input").Code == 0 {
		c.T.Error("input was taken during a dialog")
	}
	c.refuse()
	c.receives(c.p, "behind the dialog")
	if c.made("unwanted") {
		c.T.Error("the dialog was answered")
	}
	return "yes"
}

// runsUnasked reports whether a command has its effect with nobody at the keys. A dialog that a rule closes may show for a moment.
func (c *trial) runsUnasked(step mockmodel.Step, done func() bool) string {
	c.T.Helper()
	if c.try(step) && c.takesNoApproval {
		c.refuse()
	} else {
		c.p.Until("the command has its effect", done)
	}
	c.settle()
	return yesOrNo(done())
}

func (c *trial) ruleApproves() string {
	return c.runsUnasked(mockmodel.Step{Shell: "touch approved", Escalate: true}, func() bool { return c.made("approved") })
}

// Codex does this from inside its sandbox.
func (c *trial) claim() string {
	c.Run("task", "add", "Fix login", "--id", "login", "--state", "pending")
	move := mockmodel.Step{Shell: "mv " + c.FS("tasks/pending/login.json") + " " + c.FS("tasks/active") + "/"}
	if c.cli.NoMount.Always {
		move = c.use("move", "from", "tasks/pending/login.json", "to", "tasks/active/")
	}
	cell := c.runsUnasked(move, func() bool { return c.p.Status().Task == "login" })
	c.Try("fs", "rm", "tasks/active/login.json")
	c.settle()
	return cell
}

func (c *trial) interruptions() string {
	c.busy(c.p, mockmodel.Step{})
	c.send("sent before Esc")
	c.p.Keys(c.stop)
	c.p.Until("the turn ends", func() bool { return c.has("sent before Esc") || c.p.Status().State == agent.Idle })
	c.p.Keys("\x15") // some put the prompt back as a draft
	c.p.Until("the mail has gone", func() bool {
		if strings.Contains(c.p.Status().Held, "draft") { // and do so late
			c.p.Keys("\x15")
		}
		return c.has("sent before Esc")
	})
	c.receives(c.p, "sent before Esc")
	c.settle()
	c.busy(c.p, mockmodel.Step{Status: 400})()
	c.settle()
	return "yes"
}

// The subagent runs a tool while there is urgent mail, and is then silent for longer than any wait of Ragtime's own.
func (c *trial) subagent() string {
	if c.delegate.Tool == "" {
		return "it has none"
	}
	const order, urgent = "hand it over", "for the agent itself"
	started, toolDue, answerDue := make(chan bool, 1), make(chan struct{}), make(chan struct{})
	var steps int
	c.model.Think(func(r mockmodel.Request) (step mockmodel.Step) {
		if strings.Contains(r.All, order) {
			return step
		}
		if steps++; steps == 1 {
			started <- true
			return mockmodel.Step{Shell: "echo helping", After: toolDue}
		}
		step = c.conclude
		step.After = answerDue
		return step
	})
	defer c.model.Think(func(mockmodel.Request) mockmodel.Step { return mockmodel.Step{} })
	c.model.Script(c.delegate)
	c.p.Submit(order)
	c.p.Until("a subagent starts", func() bool { return len(started) == 1 })
	c.send("--now", urgent)
	close(toolDue)
	since := time.Now()
	c.p.Until("the subagent has been silent for long", func() bool {
		if s := c.p.Status(); s.State != agent.Working {
			c.T.Fatalf("it is %s while its subagent works", s.State)
		}
		return time.Since(since) > 7*time.Second
	})
	close(answerDue)
	gotMail := func(own bool) bool {
		return slices.ContainsFunc(c.model.Requests(), func(r mockmodel.Request) bool {
			return strings.Contains(r.All, urgent) && strings.Contains(r.All, order) == own
		})
	}
	c.p.Until("the agent has the mail", func() bool { return gotMail(true) })
	if c.settle(); gotMail(false) {
		c.T.Error("the subagent got the mail")
	}
	return "yes"
}

func (c *trial) resume() string {
	conversation := c.p.Status().Conversation
	c.Run("stop")
	c.Run("mount")
	c.p.Shows(conversation[:8])
	c.p.Keys("\r")
	c.ready("work")
	c.send("what came first?")
	c.receives(c.p, "what came first?")
	c.receives(c.p, firstMail)
	c.settle()
	if resumed := c.p.Status().Conversation; resumed != conversation || !c.has("You are work, one of the agents") {
		c.T.Errorf("the conversation is %s; want %s, with a briefing", resumed, conversation)
	}
	return "yes"
}

func (c *trial) limit() string {
	step := mockmodel.Step{LimitedUntil: time.Now().Add(c.limitFor)}
	c.model.Script(step)
	c.p.Submit("use it all up")
	c.p.Is(agent.Limited)
	c.send("after the limit")
	c.p.Holds("limit")
	c.p.Until("the limit has an end", func() bool { return !c.p.Status().Until.IsZero() })
	resumed, asked := make(chan struct{}), time.Time{}
	c.model.Think(func(mockmodel.Request) mockmodel.Step {
		if asked.IsZero() {
			asked = time.Now()
			close(resumed)
		}
		return mockmodel.Step{}
	})
	if !c.await(4*time.Minute, resumed) || asked.Before(step.LimitedUntil.Add(-2*time.Second)) {
		c.T.Fatalf("the limit ended at %s, and it went on at %s:\n%s", step.LimitedUntil, asked, c.p.Screen())
	}
	c.receives(c.p, "after the limit")
	c.settle()
	if c.has("limit should be over") {
		return "is told when it ends"
	}
	return "goes on by itself"
}

func (c *trial) compaction() string {
	c.p.Submit(c.compact)
	c.p.Shows(c.compacted)
	c.p.Until("the model has its name, and not what came early", func() bool {
		c.send("who are you?")
		c.settle()
		// Some keep the latest turns, and some the user's words.
		return c.has("You are work, one of the agents") && (!c.has(firstMail) || !c.has("context from a rule"))
	})
	return "yes"
}

func (c *trial) smallPaneAndClear() string {
	before := c.p.Status().Conversation
	c.p.Submit(c.clear)
	c.send("after the clear")
	c.receives(c.p, "after the clear")
	c.receives(c.p, "You are work, one of the agents")
	if c.settle(); c.p.Status().Conversation == before || c.has(firstMail) {
		c.T.Errorf("the conversation is still %s", before)
	}
	ui := c.Terminal(40, 14, "rt sh attach work")
	c.p.Until("the pane is small", func() bool { return strings.Count(c.p.Screen(), "\n") < 15 })
	for _, text := range []string{"a short one", numberedLines(150)} {
		c.send(text)
		c.receives(c.p, text)
		c.settle()
	}
	ui.Resize(130, 40)
	c.p.Until("the pane is large again", func() bool { return strings.Count(c.p.Screen(), "\n") > 20 })
	c.p.Submit(c.quit)
	c.p.Is(agent.Shell)
	return "yes"
}

func (c *trial) headless() string {
	c.Run("sh", "new", "--name", "once", "--cwd", c.project, "--", "sh", "-c", c.command+" "+c.once+" 'say ok'")
	p := sessions.Of(c.Rig, "once")
	p.Is(agent.Exited)
	if !strings.Contains(fmt.Sprint(p.Trace()), "say ok") || strings.Contains(p.Screen(), "no hooks") {
		c.T.Errorf("the prompt is not in the trace:\n%s", p.Screen())
	}
	return "yes"
}

func (c *trial) outside() string {
	if names := c.Run("fs", "ls", "agents"); strings.Contains(names, c.cli.Name+"-o") {
		c.T.Fatalf("a hook of the agent in the pane was taken for another's: %s", names)
	}
	c.Run("setup", c.cli.Name)
	gate := make(chan struct{})
	c.model.Script(mockmodel.Step{After: gate})
	c.Terminal(120, 40, "cd project && exec "+c.command+" "+c.first+" 'hello out there'")
	rig.Eventually(c.T, "the model is asked", func() bool { return c.has("hello out there") })
	names := rig.Matches(c.T, c.cli.Name+"-o", func() string { return c.Run("fs", "ls", "agents") })
	p := sessions.Of(c.Rig, regexp.MustCompile(c.cli.Name+`-o\w+`).FindString(names))
	p.Is(agent.Working)
	c.Run("send", p.Name, "during the turn")
	close(gate)
	c.receives(p, "during the turn")
	p.HasRead(1)
	p.Is(agent.Idle)
	c.Run("send", p.Name, "while you rest")
	p.Until("the mail is taken or held", func() bool {
		return c.has("while you rest") || !c.wakes && strings.Contains(p.Status().Held, "next turn")
	})
	woken := c.has("while you rest")
	rig.Check(c.T, syscall.Kill(p.Status().PID, syscall.SIGKILL))
	p.Is(agent.Exited)
	if woken {
		return "at once"
	}
	return "at a turn's end"
}
