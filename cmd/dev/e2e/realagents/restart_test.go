//go:build agents && linux

package realagents

import (
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/mux/agent"
)

const doubtOrDeny = `match: {event: pre-tool-use}
actions:
  - type: starlark
    script: |
      if "forbidden" in str(event.tool_input):
          response.deny("a rule says no")
      elif "doubtful" in str(event.tool_input):
          response.ask("a rule is unsure")
`

func TestEachCLIOutlivesTheServer(t *testing.T) {
	t.Parallel()
	for _, cli := range clis.Builtin() {
		t.Run(cli.Name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			l.Write(filepath.Join(l.Home, "rules", "doubt.yaml"), doubtOrDeny)
			p := l.start(cli.Name)
			pid := p.Status().PID
			outlives := func(state agent.State) {
				t.Helper()
				l.Run("restart")
				l.Crash()
				if s := p.Status(); s.State != state || s.PID != pid {
					t.Fatalf("it was %s with pid %d, and is %s with %d:\n%s", state, pid, s.State, s.PID, p.Screen())
				}
			}

			finish := l.busy(p, mockmodel.Step{Shell: "echo forbidden"})
			l.Run("send", p.Name, "sent in mid-turn")
			outlives(agent.Working)
			l.Crash()
			finish() // so its hook falls in the gap
			p.Until("the denial reaches the model", func() bool { return l.has("a rule says no") })
			l.receives(p, "sent in mid-turn")
			p.HasRead(1)
			p.Is(agent.Idle)

			step := mockmodel.Step{Shell: "touch allowed", Escalate: true}
			if cli.Name == "pi" { // which asks only when a rule does
				step.Shell += " doubtful"
			}
			l.model.Script(step)
			p.Submit("ask first")
			p.Until("it asks", func() bool { return strings.Contains(l.Try("answer", p.Name).Stdout, "touch allowed") })
			outlives(agent.NeedsYou)
			rig.Matches(t, "dialog", func() string { return l.Run("needs") })
			l.answerAbout(p, "touch allowed", "yes")
			p.Until("the command has run", func() bool { return l.made("allowed") })
			p.Is(agent.Idle)

			outlives(agent.Idle)
			l.sendAsPeer(p.Name, "sent when idle")
			l.receives(p, "sent when idle")
		})
	}
}
