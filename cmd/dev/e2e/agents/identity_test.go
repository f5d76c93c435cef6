package agents

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
	"ragtime/mux/trace"
	"ragtime/score"
)

func list(r *rig.Rig, flags ...string) []agent.Session {
	type row struct {
		agent.Session
		Command string `json:"command"`
	}
	var all []agent.Session
	for _, row := range rig.JSON[[]row](r, append([]string{"sh", "list", "--json"}, flags...)...) {
		all = append(all, row.Session)
	}
	return all
}

func TestANameUsedAgainErasesNothingAndItsMailKeepsToItsProject(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	r.Sh("git init -q a; git init -q b")
	lead := sessions.Of(r, "lead")
	start := func(dir string) string {
		r.Sh("rm -f context-lead; rt sh new --name lead --cwd " + dir + " -- claude")
		lead.Is(agent.Idle)
		return lead.Status().ShellID
	}
	first := start("a")
	lead.Submit("usage: 1 4.5\nthink: sleep 1000")
	lead.Until("it has spent", func() bool { return lead.Status().CostUSD != nil })
	r.Sh("rt send lead 'for a alone'; rt sh kill lead")

	start("b")
	r.Run("send", "lead", "for b", "--wait")
	want(t, "a's mail is in b's context", strings.Contains(lead.Context(), "for a"), false)
	want(t, "the inbox in b", len(lead.Mail("inbox")), 0)
	want(t, "the cost in b", lead.Status().CostUSD, nil)
	r.Fails(1, "has exited", "send", first, "too late")
	r.Sh("rt sh kill lead; rt stop; rt start")

	old := sessions.Of(r, first)
	want(t, "the first one's cost", *old.Status().CostUSD, 4.5)
	want(t, "its trace", len(old.Trace()), 2)
	rig.Matches(t, "usage: 1 4.5", func() string { return r.Run("log", "--agent", first) })
	rig.Matches(t, "stand-in", func() string { return r.Run("fs", "cat", "agents/"+first+"/output.log") })
	want(t, "the sessions", len(list(r)), 1)
	want(t, "all of them", len(list(r, "--all")), 2)

	start("a")
	lead.Receives("from human]\nfor a alone\n")
	lead.HasRead(2)
}

func TestForgettingWithdrawsMailAndLeavesNoSecret(t *testing.T) {
	r := newRig(t)
	sender := sessions.StandIn(r, "sender")
	for range 2 {
		r.Sh("rt sh kill gone 2>/dev/null || true; rt sh new --name gone --env KEY=sk-verysecret -- sleep 1000")
	}
	sender.Submit("run: echo hi | rt fs write messages/gone/inbox/lost.json")
	gone := sessions.Of(r, "gone")
	gone.Until("it has mail", func() bool { return gone.Status().Unread == 1 })
	r.Run("sh", "kill", "--forget", "gone")
	want(t, "the files with the secret", r.TrySh(`grep -rl --exclude-dir=fs --exclude-dir=bin sk-verysecret "$RAGTIME_HOME"`).Stdout, "")
	sender.Receives("gone is forgotten, and never read lost.json")
	want(t, "the sessions", len(list(r, "--all")), 1)

	r.Sh("rt stop; rt start")
	again := sessions.StandIn(r, "gone")
	want(t, "the next one's mail", again.Status().Unread+len(again.Mail("inbox")), 0)
}

func TestACostAndAHandOverSurviveACrash(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	p.Submit("usage: 1 4.5\nrun: echo reported$?")
	p.Receives("reported0")
	p.Is(agent.Idle)
	pid := p.Status().PID
	rig.Check(t, syscall.Kill(pid, syscall.SIGSTOP)) // so that no receipt comes
	r.Run("send", "a", "handed over")
	rig.Matches(t, `\d`, func() string { return r.TrySh("cat $RAGTIME_HOME/logs/*/handed").Stdout })
	r.Run("send", "a", "still waiting")
	r.PowerCut()
	r.Run("start")
	want(t, "the cost", *p.Status().CostUSD, 4.5)
	r.Run("sh", "restart", "a")
	p.HasRead(2)
	p.Receives("you may have had this already.)\nhanded over\n")
	p.Receives("]\nstill waiting\n")
}

func TestAProcessLeftByAPaneIsNeitherItsSuccessorNorTheHuman(t *testing.T) {
	need.Programs(t, "setsid")
	r := newRig(t)
	r.Sh("git init -q .; mkfifo gate; rt task add t --id t --state pending")
	r.Write("left", "#!/bin/sh\necho >ready; cat gate; rt task next; rt trust; rt send human hello; echo done\n")
	p := sessions.Of(r, r.Run("sh", "new", "--name", "w", "--", "sh"))
	p.Keys("setsid ./left >out 2>&1 </dev/null & until [ -e ready ]; do :; done; exit\r")
	p.Is(agent.Exited)
	id := p.Status().ShellID
	r.Sh("rt sh new --name w -- sleep 1000; : >gate")
	rig.Matches(t, "(?s)only the human gives trust.*done", func() string { return r.Sh("cat out") })
	want(t, "the active tasks", r.Run("fs", "ls", "tasks/active"), "")
	want(t, "the sender", sessions.Of(r, "human").Mail("inbox")[0].From, id)
}

func TestAnotherProcessOfTheCLIIsASessionOfItsOwn(t *testing.T) {
	need.Programs(t, "setsid")
	r := newRig(t)
	p := sessions.StandIn(r, "lead")
	r.Write("teammate", `#!/bin/sh
hook() { echo "{\"hook_event_name\": \"$1\", \"session_id\": \"other\"}" | rt hook --agent claude >>answers; }
cat second-gate; hook SessionStart; hook UserPromptSubmit; hook Stop; rt send human hello; cat second-gate
`)
	r.Sh("mkfifo second-gate")
	conversation := p.Status().Conversation
	p.Submit("run: setsid -f ./teammate >/dev/null 2>&1\nthink: sleep 1000")
	p.Is(agent.Working)
	r.Sh("rt send lead 'for the lead'; : >second-gate")
	human := sessions.Of(r, "human")
	human.Until("it has mail", func() bool { return len(human.Mail("inbox")) == 1 })
	name := list(r)[1].Name
	want(t, "the sender", human.Mail("inbox")[0].From, name)
	answers, lead := r.Sh("cat answers"), p.Status()
	if !strings.Contains(answers, "You are "+name) || strings.Contains(answers, "lead") {
		t.Errorf("it was told %s", answers)
	}
	if lead.State != agent.Working || lead.Unread != 1 || lead.Conversation != conversation {
		t.Errorf("the lead is %+v", lead)
	}
	r.Sh(": >second-gate")
	sessions.Of(r, name).Is(agent.Exited)
}

func TestADaemonsConversationsAreSessionsApart(t *testing.T) {
	r := newRig(t)
	r.Run("start")
	r.Write("daemon", `#!/bin/sh
hook() { echo "{\"hook_event_name\": \"$1\", \"session_id\": \"$2\"}" | rt hook --agent codex >>to-$2; }
hook UserPromptSubmit one; hook UserPromptSubmit two
THREAD=one rt send human 'from one'
rt send "$(rt sh list | awk 'NR == 2 {print $1}')" 'for one'
hook Stop two; hook Stop one; hook SessionEnd one
rt sh list | awk 'NR > 1 {print $4}'
`)
	want(t, "their states", r.Sh("./daemon app-server"), "exited\nidle")
	want(t, "who got the mail", r.Sh("grep -l 'for one' to-*"), "to-one")
	want(t, "the sender", sessions.Of(r, "human").Mail("inbox")[0].From, list(r)[0].Name)
}

func TestASubagentTakesNoMail(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	finish := busy(r, p, `hook: PostToolUse {"agent_id": "sub", "session_id": "its own"}`+"\nthink: touch passed; sleep 1000")
	r.Run("send", "a", "urgent", "--now")
	finish()
	rig.Eventually(t, "the hook has passed", func() bool { return r.TrySh("ls passed").Code == 0 })
	if s := p.Status(); s.Unread != 1 || s.Conversation == "its own" {
		t.Errorf("the session is %+v", s)
	}
}

// The fixture's session has one unread message. Its trace was a file beside the database.
func TestSessionsOfFormatOneComeBackWithTheirMailAndTrace(t *testing.T) {
	r := newRig(t)
	database, err := os.ReadFile("../files/testdata/format-1.db")
	rig.Check(t, err)
	r.Write(filepath.Join(r.Home, "ragtime.db"), string(database))
	r.Write(filepath.Join(r.Home, "logs", "338bff", "events.jsonl"),
		`{"time":"2027-01-01T03:22:32Z","session":"worker","shell_id":"338bff","agent":"claude","event":"pre-tool-use","tool_name":"Bash","summary":"ls -l"}`+"\n")
	r.Sh("rt start; rt stop; rt start")
	rig.Matches(t, "ls -l", func() string { return r.Run("log", "--agent", "worker") })
	p := sessions.Of(r, "worker")
	want(t, "unread", p.Status().Unread, 1)
	sessions.InstallStandIn(r)
	r.Run("sh", "new", "--name", "worker", "--cwd", "/", "--", "claude")
	p.Receives("from human]\nto the worker\n")
	want(t, "the old trace", slices.ContainsFunc(sessions.Of(r, "338bff").Trace(), func(e trace.Entry) bool { return e.Tool == "Bash" }), true)
}

func TestADamagedSessionIsSetAside(t *testing.T) {
	r := newRig(t)
	r.Sh("rt sh new --name kept -- sleep 1000; rt send kept hello")
	blob := agent.StoredPrefix + "/" + list(r)[0].ShellID
	r.Run("stop")
	withScore := func(f func(*score.Score)) {
		s, err := score.Open(score.Options{Database: filepath.Join(r.Home, "ragtime.db")})
		rig.Check(t, err)
		f(s)
		rig.Check(t, s.Close())
	}
	junk := []byte(`{"name": "kept", "shell_id": "../.."`)
	withScore(func(s *score.Score) {
		rig.Check(t, s.SetBlob(blob, append(junk, '}')))
		rig.Check(t, s.SetBlob(agent.StoredPrefix, junk))
	})
	r.Run("start")
	want(t, "unread", sessions.Of(r, "kept").Status().Unread, 1)
	r.Run("stop")
	withScore(func(s *score.Score) {
		aside, err := s.Blobs("damaged/")
		rig.Check(t, err)
		want(t, "both are kept", len(aside) == 2 && bytes.Equal(aside["damaged/"+agent.StoredPrefix], junk), true)
	})
}
