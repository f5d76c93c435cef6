//go:build agents && linux

package realagents

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/sessions"
)

func TestClaudeCodesTeammatesAreSessionsOfTheirOwn(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.Env = append(l.Env, "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1")
	steps := []mockmodel.Step{
		{Tool: "Agent", Input: map[string]any{"name": "alice", "description": "first half", "prompt": "Brief for a teammate: the first half."}},
		{Tool: "Agent", Input: map[string]any{"name": "bob", "description": "second half", "prompt": "Brief for a teammate: the second half."}},
		{Shell: "tmux -S own.socket list-commands >commands.txt"},
	}
	l.model.Think(func(request mockmodel.Request) (step mockmodel.Step) {
		if strings.Contains(request.All, "Form a team.") && len(steps) > 0 {
			step, steps = steps[0], steps[1:]
		}
		return step
	})
	lead := l.start("claude", "--teammate-mode", "tmux", "--allowedTools", "Bash")
	lead.Submit("Form a team.")
	alice, bob := sessions.Of(l.Rig, "alice"), sessions.Of(l.Rig, "bob")
	lead.Until("it has two teammates", func() bool { return l.Try("sh", "capture", "bob").Code == 0 })
	hasHeard := func(brief, text string) func() bool {
		return func() bool {
			for _, request := range l.model.Requests() {
				if strings.Contains(request.News, text) && strings.Contains(request.All, brief) && !strings.Contains(request.All, "Form a team.") {
					return true
				}
			}
			return false
		}
	}
	alice.Until("it has its brief", hasHeard("", "the first half"))
	bob.Until("it has its brief", hasHeard("", "the second half"))
	conversations := map[string]bool{"": true}
	for _, p := range []sessions.Pane{lead, alice, bob} {
		p.Is("idle")
		if status := p.Status(); status.Agent != "claude" || conversations[status.Conversation] {
			t.Fatalf("%s is no agent with a conversation of its own: %+v", p.Name, status)
		}
		conversations[p.Status().Conversation] = true
	}
	l.Run("send", "bob", "mail for bob alone")
	bob.Until("it has its mail", hasHeard("the second half", "mail for bob alone"))
	l.Run("send", "claude", "mail for the lead")
	lead.HasRead(1)

	// Only the real tmux has pipe-pane.
	lead.Until("its shell has run the real tmux", func() bool { return l.TrySh("grep -q pipe-pane project/commands.txt").Code == 0 })
	lead.Submit("/exit")
	lead.Until("it has exited", func() bool {
		state := lead.Status().State
		if state == "needs-you" { // it may ask before it ends its teammates, and drops an Enter that comes too soon
			l.Try("sh", "send", lead.Name, "--enter")
		}
		return state == "exited"
	})
	alice.Is("exited")
	bob.Is("exited")
}
