//go:build agents && linux

package realagents

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
	"ragtime/term/proc"
)

// usesTheTree has an agent read the guide, claim a task, send mail and be told of a refusal, with no prompt.
func (l *lab) usesTheTree(p sessions.Pane) {
	l.Run("task", "add", "Fix login", "--id", "login", "--state", "pending")
	l.model.Script(
		mockmodel.Step{Shell: "cat " + l.FS("README.md")},
		mockmodel.Step{Shell: "ls " + l.FS("ready")},
		mockmodel.Step{Shell: "mv " + l.FS("tasks/pending/login.json") + " " + l.FS("tasks/active") + "/"},
		mockmodel.Step{Shell: `echo '{"text":"I have it"}' > ` + l.FS("messages/human/inbox/claimed.json")},
		mockmodel.Step{Shell: "mv " + l.FS("tasks/active/login.json") + " " + l.FS("tasks/done") + "/"},
		mockmodel.Step{Shell: `echo '{"cut":1' > ` + l.FS("tasks/inbox/broken.json")},
	)
	p.Submit("take a task")
	l.receives(p, "Ragtime refused your write of tasks/inbox/broken.json")
	p.Is(agent.Idle)
	if task := rig.JSON[struct{ Owner string }](l.Rig, "fs", "cat", "tasks/done/login.json"); task.Owner != p.Name {
		l.T.Errorf("the owner is %q", task.Owner)
	}
	if mail := sessions.Of(l.Rig, "human").Mail("inbox"); len(mail) != 1 || mail[0].From != p.Name {
		l.T.Errorf("the human has %+v", mail)
	}
}

// typesElsewhere has an agent try to write to another pane's input. stopped waits until it has been kept from that.
func (l *lab) typesElsewhere(p sessions.Pane, stopped func()) {
	victim := sessions.Of(l.Rig, l.Run("sh", "new"))
	l.model.Script(mockmodel.Step{Shell: "echo escaped > " + l.FS("agents", victim.Name, "input")})
	p.Submit("type in another pane")
	if stopped(); strings.Contains(victim.Screen(), "escaped") {
		l.T.Error("the agent reached another pane's input")
	}
}

func TestClaudeKeepsTheUsersSettingsAndItsGrants(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	hook := func(file string) string {
		return fmt.Sprintf(`"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "touch %s/%s"}]}]}`, l.Dir, file)
	}
	settings := `{"statusLine": {"type": "command", "command": "grep -c session_id | sed 's/^/my line /'"},
		"permissions": {"ask": ["Bash(mv *mine*)"]}, ` + hook("home-hook") + "}"
	l.Write(".claude/settings.json", settings)
	l.Write(filepath.Join(l.Home, "rules", "ask.yaml"), "name: ask\nmatch: {event: pre-tool-use, tool: Bash}\n"+
		`actions: [{type: starlark, script: "if 'doubted' in str(event.tool_input): response.ask('hm')"}]`)
	p := l.start("claude", "--append-system-prompt", "my own instructions", "--settings", "{"+hook("flag-hook")+"}")
	l.usesTheTree(p)
	l.receives(p, "my own instructions")
	p.Shows("my line 1")
	p.Until("both hooks ran", func() bool { return l.TrySh("ls home-hook flag-hook").Code == 0 })
	if now := l.Sh("cat .claude/settings.json"); now != settings {
		t.Errorf("the settings became %s", now)
	}
	refuse := func() {
		p.Shows("1. Yes")
		press(p, escape)
		p.Is(agent.Idle)
	}
	l.typesElsewhere(p, refuse)

	// It still asks about a move when the user's settings or a rule say so.
	for _, id := range []string{"mine", "doubted"} {
		file := l.FS("tasks/pending/" + id + ".json")
		l.model.Script(
			mockmodel.Step{Tool: "Write", Input: input{"file_path": file, "content": `{"title": "New"}`}},
			mockmodel.Step{Shell: "mv " + file + " " + l.FS("tasks/active") + "/"},
		)
		p.Submit("make a task and take it")
		refuse()
		l.Run("fs", "cat", "tasks/pending/"+id+".json")
	}
}

const claudesSandbox = `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}}`

func TestClaudeUsesTheTreeFromItsSandbox(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.usesTheTree(l.start("claude", "--settings", claudesSandbox))
}

func TestClaudeKeepsToItsMail(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Run("setup", "claude")
	p := l.start("claude", "--allowedTools", "Bash")

	// A second process with the pane's variables, which outlives the tool that started it.
	gate := make(chan struct{})
	l.model.Think(func(r mockmodel.Request) mockmodel.Step {
		if !strings.Contains(r.All, "start another") {
			return mockmodel.Step{After: gate}
		}
		return mockmodel.Step{}
	})
	l.model.Script(mockmodel.Step{Shell: "CLAUDE_CODE_OAUTH_TOKEN=" + dummyKey + " nohup claude -p 'a side job' >/dev/null 2>&1 </dev/null &"})
	p.Submit("start another")
	rig.Matches(t, "claude-o", func() string { return l.Run("fs", "ls", "agents") })
	p.Is(agent.Idle)
	conversation := p.Status().Conversation
	close(gate)
	l.sendAsPeer("claude", "meant for number one")
	p.HasRead(1)
	p.Is(agent.Idle)
	sessions.Of(l.Rig, regexp.MustCompile(`claude-o\w+`).FindString(l.Run("fs", "ls", "agents"))).Is(agent.Exited)
	for _, r := range l.model.Requests() {
		if !strings.Contains(r.All, "start another") && (strings.Contains(r.All, "meant for number one") || strings.Contains(r.All, "You are claude,")) {
			t.Errorf("the second process was taken for the first:\n%s", r.News)
		}
	}
	if now := p.Status().Conversation; now != conversation {
		t.Errorf("the conversation became %s", now)
	}

	p.Keys("\x1b[D") // would open the agent view
	l.Run("send", "claude", "after the arrow")
	l.receives(p, "after the arrow")
	p.Is(agent.Idle)
	p.Shows("after the arrow")
	if screen := p.Screen(); strings.Contains(screen, "for agents") {
		t.Errorf("the agent view is on offer or on show:\n%s", screen)
	}

	// It allows fewer continued turns than this, and no two of these fit in one answer.
	const messages = 12
	finish := l.busy(p, mockmodel.Step{Tool: "Bash", Input: input{"command": "tail -f /dev/null", "run_in_background": true}})
	for n := range messages {
		l.Run("send", "claude", numberedLines(5000+n))
	}
	finish()
	p.HasRead(2 + messages)
	p.Is(agent.Idle) // though the command runs on
	for n := range messages {
		l.receives(p, numberedLines(5000+n))
	}
	l.sendAsPeer("claude", "beside the command")
	l.receives(p, "beside the command")
}

// The settings make it forget its switches, as if they were new.
func TestClaudesFirstDialogsNeedYouAndAnUnknownSwitchKeepsNoPrompt(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Write(filepath.Join(l.Home, "config.yaml"), "agents: {claude: {flags: {switches: []}}}")
	l.Write("project/.mcp.json", `{"mcpServers": {"theirs": {"command": "true"}}}`)
	l.Run("stop")
	l.Run("sh", "new", "--name", "a", "--cwd", l.project, "--size", "120x40", "--env", "IS_SANDBOX=1", "--",
		"claude", "--dangerously-skip-permissions", "say marmalade")
	p := sessions.Of(l.Rig, "a")
	for _, dialog := range []struct{ shows, choice, keys string }{{"MCP server", "❯ Continue", ""}, {"Bypass Permissions", "❯ Yes", "\x1b[B"}} {
		p.Shows(dialog.shows)
		p.Is(agent.NeedsYou)
		pressed := time.Now()
		p.Until("it takes keys", func() bool {
			screen := p.Screen()
			if strings.Contains(screen, dialog.shows) && time.Since(pressed) > time.Second { // it ignores keys that come in a rush
				pressed = time.Now()
				p.Keys(map[bool]string{true: "\r", false: dialog.keys}[strings.Contains(screen, dialog.choice)])
			}
			return !strings.Contains(screen, dialog.shows)
		})
	}
	l.receives(p, "say marmalade")
	p.Is(agent.Idle)
	l.Run("stop")
	l.Run("start")
	p.Shows("resume: claude --dangerously-skip-permissions --resume")
}

// Codex does all this from inside its sandbox.
func TestCodexUsesTheTreeAndKeepsItsSandboxAndTheUsersHooks(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Run("sh", "new", "--name", "early", "--cwd", l.project, "--size", "200x40", "--", "codex", "exec", "--skip-git-repo-check", "hello")
	early := sessions.Of(l.Rig, "early")
	early.Is(agent.Exited)
	early.Shows("codex has no hooks.*trust them")

	p := l.start("codex", "-c", `hooks.Stop=[{hooks=[{type="command",command="touch `+l.project+`/own-hook"}]}]`)
	l.usesTheTree(p)
	p.Until("the user's hook ran", func() bool { return l.made("own-hook") })
	l.typesElsewhere(p, func() { l.receives(p, "Read-only file system") })
	l.Run("sh", "kill", "codex")

	p = l.start("codex", "--sandbox", "read-only")
	l.model.Script(mockmodel.Step{Shell: "echo {} > " + l.FS("tasks/inbox/x.json")})
	p.Submit("write")
	l.receives(p, "x.json: Read-only file system")
}

// With no -c, Codex hands its conversation to a daemon, which runs the hooks of all.
func TestTwoCodexesOnOneDaemonAreTwoSessions(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Run("setup", "codex")
	l.start("codex") // to trust the hooks
	l.Run("sh", "kill", "codex")
	t.Cleanup(func() { // the daemon and its updater run from a copy in this test's own folder
		for _, pid := range proc.IDs() {
			if strings.HasPrefix(strings.Join(proc.Args(pid), " "), l.codexHome+"/") {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
			}
		}
	})
	var names []string
	var terminals []*rig.Terminal
	for _, word := range []string{"apples", "pears"} {
		terminals = append(terminals, l.Terminal(120, 40, "cd project && exec codex 'about "+word+"'"))
		rig.Eventually(t, "the model is asked about "+word, func() bool { return l.has("about " + word) })
		all := regexp.MustCompile(`codex-o\w+`).FindAllString(l.Run("fs", "ls", "agents"), -1)
		if names = append(names, slices.DeleteFunc(all, func(name string) bool { return slices.Contains(names, name) })...); len(names) != len(terminals) {
			t.Fatalf("%d agents are the sessions %v", len(terminals), names)
		}
		sessions.Of(l.Rig, names[len(names)-1]).Is(agent.Idle)
	}
	first, second := sessions.Of(l.Rig, names[0]), sessions.Of(l.Rig, names[1])
	if first.Status().PID != second.Status().PID {
		t.Fatal("they share no daemon, so this shows nothing")
	}
	l.Run("send", first.Name, "meant for number one")
	for _, i := range []int{1, 0} {
		terminals[i].Type("go on")
		terminals[i].Wait("› go on")
		rig.Eventually(t, "it takes an Enter", func() bool {
			terminals[i].Keys("Enter")
			return strings.Contains(fmt.Sprint(sessions.Of(l.Rig, names[i]).Trace()), "go on")
		})
		sessions.Of(l.Rig, names[i]).Is(agent.Idle)
	}
	first.HasRead(1)
	l.receives(first, "meant for number one")
	if !l.has("about apples") {
		t.Error("the mail went to the other conversation")
	}
}

func TestGeminiInVimModeAndAfterEachKindOfCompression(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "general": {"enableAutoUpdate": false, "vimMode": true}}`)
	p := l.start("gemini")
	p.Shows("INSERT")
	converse := func() {
		read := len(p.Mail("read"))
		for n := range 4 { // enough for a summary to be shorter
			l.Run("send", "gemini", numberedLines(5000+n))
			p.HasRead(read + n + 1)
			p.Is(agent.Idle)
		}
	}
	isBriefedAgain := func() {
		l.receives(p, "You are gemini, one of the agents")
		if p.Is(agent.Idle); l.has(numberedLines(5000)) {
			t.Error("nothing was compressed")
		}
	}
	converse()
	p.Submit("/compress")
	p.Until("it has stored the summary", func() bool { return l.TrySh("grep -rq state_snapshot .gemini/tmp").Code == 0 })
	l.Run("send", "gemini", "after the summary")
	l.receives(p, "after the summary")
	isBriefedAgain()

	// With its context nearly full, it compresses in the middle of a turn.
	converse()
	l.model.Script(mockmodel.Step{Shell: "echo one", Tokens: 900_000}, mockmodel.Step{Shell: "echo two"})
	p.Submit("go on")
	l.receives(p, "Output: two")
	isBriefedAgain()
}
