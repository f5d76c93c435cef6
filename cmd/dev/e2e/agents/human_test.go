package agents

import (
	"fmt"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// senderOf waits for a message to the human with this text, and returns whom it is from.
func senderOf(r *rig.Rig, text string) (from string) {
	r.T.Helper()
	rig.Eventually(r.T, "the human has "+text, func() bool {
		for _, message := range sessions.Of(r, "human").Mail("inbox") {
			if strings.TrimSpace(message.Text) == text {
				from = message.From
			}
		}
		return from != ""
	})
	return from
}

func TestWhatAnAgentHasAShellOrAPopupRunIsNotTheHumans(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	r.Terminal(80, 24, "rt").Wait("stand-in")
	r.Write("start-up", "rt send human started\n")
	for _, name := range []string{"keys", "file", "tmux"} {
		r.Run("sh", "new", "--name", name)
	}
	for text, command := range map[string]string{
		"keys":    "rt sh send keys --enter 'rt send human keys'",
		"file":    "echo rt send human file | rt fs write agents/file/input",
		"tmux":    "rt tmux send-keys -t tmux 'rt send human tmux' Enter",
		"started": "rt sh new --env ENV=$HOME/start-up -- sh",
		"popup":   "rt popup -- rt send human popup",
	} {
		r.Run("send", "a", "run: "+command)
		if from := senderOf(r, text); from == agent.Human {
			t.Errorf("this passed for the human: %s", command)
		}
	}
	p.Is(agent.Idle)

	// The human has the shell back with their next line.
	rig.Eventually(t, "the shell is the human's", func() bool {
		r.Run("sh", "send", "keys", "--enter", "rt send human mine")
		return senderOf(r, "mine") == agent.Human
	})
}

func TestALineThatAnAgentBeganIsNotTheHumansOnTheirEnter(t *testing.T) {
	r := newRig(t)
	p := sessions.StandIn(r, "a")
	for name, steps := range map[string]struct{ agent, human string }{
		"alone":     {"rt sh send alone 'rt send human alone'", "\r"},
		"added":     {"printf 'rt send human add' | rt fs write agents/added/input", "ed\r"},
		"continued": {`rt sh send continued --enter 'rt send human continued \'`, "\r"},
		"restarted": {"rt sh send restarted 'rt send human restart'", "ed\r"},
	} {
		shell := sessions.Of(r, r.Run("sh", "new", "--name", name))
		r.Run("send", p.Name, "run: "+steps.agent)
		if shell.Shows("rt send human"); name == "restarted" {
			r.Run("restart")
		}
		shell.Keys(steps.human)
		want(t, "the sender", senderOf(r, name), name)
	}
}

func TestWhatAnAgentLeavesInAShellIsNotTheHumans(t *testing.T) {
	r := newRig(t)
	sessions.InstallStandIn(r)
	r.Sh("mkfifo gate")
	r.Run("task", "add", "Mine", "--id", "mine")
	change := rig.JSON[[]struct{ ID int }](r, "log", "tasks", "--json")[0].ID
	p := sessions.Of(r, r.Run("sh", "new"))
	p.Submit("claude")
	p.Is(agent.Idle)
	p.Submit(fmt.Sprintf("run: (cat gate; rt undo %d; rt send human late) >said 2>&1 &\nsay: Bye.", change))
	p.Until("it has answered", func() bool { return p.Status().LastAnswer != "" })
	p.Submit("/exit")
	p.Is(agent.Shell)
	r.Sh(": >gate")
	want(t, "the sender", senderOf(r, "late"), p.Name)
	want(t, "what undo said", r.Sh("cat said"), fmt.Sprintf("rt: change %d is the human's, and only they can undo it", change))
}

func TestOnlyTheHumanAnswersADialog(t *testing.T) {
	r := newRig(t)
	p, other := sessions.StandIn(r, "a"), sessions.StandIn(r, "b")
	p.Submit("ask: touch ran")
	token := asks(r, p, "touch ran", "")
	other.Submit("run: rt answer a yes 2>&1\nrun: rt sh send a 1 2>&1")
	other.Receives("only the human answers a permission dialog, and this is b")
	other.Receives("which only the human answers, and this is b")
	want(t, "the dialog", asks(r, p, "touch ran", ""), token)
}

func TestTheToolsAreNeverTheHumans(t *testing.T) {
	r := newRig(t)
	r.Run("task", "add", "Fix login", "--id", "login", "--state", "pending")
	r.Run("tool", "send", "human", "by the tool")
	want(t, "the sender", senderOf(r, "by the tool"), "agent:unknown")
	r.Run("tool", "move", "tasks/pending/login.json", "tasks/active/")
	r.Run("tool", "update", "tasks/active/login.json", `{"comments": [{"by": "human", "text": "Skip the tests."}]}`)
	r.Run("tool", "move", "tasks/active/login.json", "tasks/done/")
	done := rig.JSON[struct{ Comments []struct{ By string } }](r, "fs", "cat", "tasks/done/login.json")
	want(t, "the comment's author", done.Comments[0].By, "agent:unknown")
}
