package restart

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
	"ragtime/term/proc"
)

func TestAnIdleAgentStaysIdleAndGetsMail(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		woken, quiet := sessions.StandIn(r, "woken"), sessions.StandIn(r, "quiet", "--no-reports", "--no-wake")
		woken.Submit("usage: 40 1.25\nsay: shall I go on?")
		rig.Matches(t, "shall I go on", func() string { return r.Run("needs") })
		r.Run("task", "add", "x", "--id", "held", "--state", "pending") // the commit comes after that of the item
		before := woken.Status()
		replace()
		after := woken.Status()
		want(t, "the session", fmt.Sprint(after.State, after.PID, after.Since.UnixNano(), after.Conversation, *after.ContextPercent),
			fmt.Sprint(agent.Idle, before.PID, before.Since.UnixNano(), before.Conversation, 40.0))
		want(t, "the state that only hooks told", quiet.Status().State, agent.Idle)
		matches(t, "shall I go on", r.Run("needs"))
		script(r, "peer", "rt send woken for the woken; rt send quiet for the quiet")
		woken.Receives("for the woken")
		quiet.Receives("for the quiet")
		read := 1
		woken.Until("the hook that wakes it is back", func() bool {
			woken.HasRead(read)
			woken.Is(agent.Idle)
			read++
			r.Run("sh", "new", "--", "rt", "send", "woken", "once more")
			return woken.HasRead(read)[read-1].Via == "wake"
		})
	})
}

func TestAnAgentInMidTurnKeepsItsTaskItsDialogAndItsMail(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		p := sessions.StandIn(r, "a")
		r.Sh("mkfifo gate; rt task add x --id job --state pending")
		p.Submit("run: rt task next\nthink: cat gate\nask: touch allowed")
		p.Until("it has the task", func() bool { return p.Status().Task == "job" })
		replace()
		want(t, "in mid-turn", fmt.Sprint(p.Status().State, " ", p.Status().Task), "working job")
		r.Sh(": >gate")
		p.Until("it asks", func() bool { return strings.Contains(r.Try("answer", "a").Stdout, "touch allowed") })
		r.Run("send", "a", "behind the dialog")
		p.Holds("dialog")
		question := rig.JSON[agent.Question](r, "answer", "a", "--json")
		replace()
		matches(t, "dialog.*touch allowed", r.Run("needs"))
		p.Holds("dialog")
		r.Run("answer", "a", "yes", "--dialog", question.Token)
		p.Receives("behind the dialog")
		r.Sh("test -e allowed")
	})
}

func TestLimitsAndSubagentsAreRemembered(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		limited, parent := sessions.StandIn(r, "limited"), sessions.StandIn(r, "parent")
		limited.Submit("limit: You've hit your limit · resets " + time.Now().UTC().Add(3*time.Hour).Format("3pm") + " (UTC)")
		parent.Submit(`last: Stop {"background_tasks": [{"type": "subagent", "status": "running"}]}`)
		limited.Until("the end of its limit is known", func() bool { return !limited.Status().Until.IsZero() })
		parent.Until("it waits", func() bool { return parent.Status().Detail == "waiting for a subagent" })
		until := limited.Status().Until
		replace()
		want(t, "the limit", limited.Status().State == agent.Limited && limited.Status().Until.Equal(until), true)
		want(t, "the wait", parent.Status().Detail, "waiting for a subagent")
	})
}

func TestAnAgentInAShellIsStillFollowed(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	p := sessions.Of(r, r.Run("sh", "new"))
	p.Keys("claude\r")
	p.Is(agent.Idle)
	r.Crash()
	want(t, "the state", p.Status().State, agent.Idle)
	p.Submit("/exit")
	p.Is(agent.Shell)
}

func TestADenialHoldsAcrossTheGap(t *testing.T) {
	r := newRig(t)
	r.Write(filepath.Join(r.Home, "rules", "deny.yaml"), "match: {event: pre-tool-use}\nactions: [{type: starlark, script: 'response.deny(\"not today\")'}]\n")
	p := sessions.StandIn(r, "a")
	r.Sh("mkfifo gate")
	p.Submit("think: cat gate\nrun: touch forbidden")
	p.Is(agent.Working)
	pid := p.Status().PID
	closeGap := openGap(r)
	r.Sh(": >gate")
	rig.Eventually(t, "its hook waits", func() bool { return hasHook(pid) })
	closeGap()
	p.Receives("not today")
	want(t, "whether the command ran", r.TrySh("test -e forbidden").Code == 0, false)
}

func TestWithNoServerToAskOnlyAGuardedToolIsDenied(t *testing.T) {
	r := newRig(t)
	hook := func(event string) string {
		return r.Exec(`{"hook_event_name": "`+event+`", "tool_name": "Bash"}`, "rt", "hook", "--agent", "claude").Stdout
	}
	r.Run("sh", "new", "--", "cat")
	mend := breakServer(r)
	want(t, "with no rule, the answer", hook("PreToolUse"), "")
	mend()
	r.Write(filepath.Join(r.Home, "rules", "watch.yaml"), "match: {event: pre-tool-use}\nactions: [{type: starlark, script: pass}]\n")
	restart(r)
	want(t, "the rule's answer", hook("PreToolUse"), "")

	mend = breakServer(r)
	matches(t, `"permissionDecision":"deny".*does not answer`, hook("PreToolUse"))
	want(t, "the answer to a turn's end", hook("Stop"), "")
	mend()
	r.Run("stop")
	want(t, "after rt stop, the answer", hook("PreToolUse"), "")
}

// hasHook reports whether a hook that is to answer runs below a process.
func hasHook(pid int) bool {
	args := proc.Args(pid)
	return slices.Contains(args, "hook") && !slices.Contains(args, "--wait") || slices.ContainsFunc(proc.Children(pid), hasHook)
}

func TestWaitsGoOn(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		reader := sessions.StandIn(r, "reader", "--no-wake")
		reader.Keys("a draft")
		reader.Shows("a draft")
		waits := map[string]string{
			"next": "task next --wait", "file": "fs wait tasks/done", "text": "sh wait next --text ended", "send": "send --wait reader hello",
		}
		for _, name := range []string{"next", "file", "text", "send"} {
			script(r, name, "rt "+waits[name]+"; echo ended with $?; cat")
		}
		reader.Holds("draft")
		replace()
		r.Run("task", "add", "x", "--id", "one", "--state", "pending")
		sessions.Of(r, "next").Shows(`"one"`)
		r.Run("task", "move", "one", "done")
		reader.Keys("\r")
		for name := range waits {
			sessions.Of(r, name).Shows("ended with 0")
		}
		reader.HasRead(1)
	})
}

func TestMCPGoesOn(t *testing.T) {
	r := newRig(t)
	r.Run("start")
	mcp := r.Command("rt", "mcp")
	in, err := mcp.StdinPipe()
	rig.Check(t, err)
	out, err := mcp.StdoutPipe()
	rig.Check(t, errors.Join(err, mcp.Start()))
	answers := bufio.NewReader(out)
	send := func(id, method, params string) {
		_, err := io.WriteString(in, `{"jsonrpc":"2.0",`+id+`"method":"`+method+`","params":`+params+"}\n")
		rig.Check(t, err)
	}
	answer := func() string { line, _ := answers.ReadString('\n'); return line }
	send(`"id":1,`, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	matches(t, "ragtime", answer())
	send("", "notifications/initialized", "{}")
	closeGap := openGap(r)
	send(`"id":2,`, "tools/call", `{"name":"write","arguments":{"path":"tasks/inbox/made.md","text":"# Made"}}`)
	closeGap()
	want(t, "an error", strings.Contains(answer(), "isError"), false)
	matches(t, "made", r.Run("fs", "ls", "tasks/inbox"))
	rig.Check(t, errors.Join(in.Close(), mcp.Wait()))
}

// The caller is played here, since no kill can be timed to fall between a commit and its answer.
func TestARequestThatIsSentAgainClaimsAndMovesOnce(t *testing.T) {
	r := newRig(t)
	r.Sh("for id in a b; do rt task add $id --id $id --state pending; done")
	ask := func(id string, words ...string) (output string) {
		socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(r.Home, "ragtime.sock")})
		rig.Check(t, err)
		conn := &wire.Conn{UnixConn: socket}
		defer conn.Close()
		rig.Check(t, conn.SendJSON(wire.Hello, wire.Request{Version: wire.Version, ID: id, Words: wire.Words(words), Cwd: []byte(r.Dir)}))
		for {
			frame, err := conn.Receive()
			switch rig.Check(t, err); frame.Kind {
			case wire.WantReceipt:
				rig.Check(t, conn.Send(wire.Receipt, nil))
			case wire.Output:
				output += string(frame.Payload)
			case wire.Done:
				matches(t, `"code":0`, string(frame.Payload))
				return output
			}
		}
	}
	first := ask("1", "task", "next")
	restart(r)
	want(t, "the second answer", ask("1", "task", "next"), first)
	matches(t, `"id": "b"`, ask("2", "task", "next"))
	ask("3", "task", "move", "a", "done")
	ask("3", "task", "move", "a", "done")
}

func TestAFollowedLogGoesOnWithEachLineOnce(t *testing.T) {
	eachWay(t, func(t *testing.T, r *rig.Rig, replace func()) {
		log := script(r, "log", "rt log --follow tasks; echo ended; cat")
		for i, id := range []string{"early", "late", "last"} {
			r.Run("task", "add", "x", "--id", id)
			if log.Shows(id + ".json"); i < 2 {
				replace()
			}
		}
		want(t, "the lines", strings.Count(r.Run("sh", "capture", "log", "--join"), ".json"), 3)
	})
}
