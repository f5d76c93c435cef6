//go:build agents && linux

package realagents

import (
	"encoding/json"
	"strings"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// answerAbout answers the dialog that asks about something, and returns it. A hook that comes after its dialog gives
// that another token, and then rt answer presses nothing, so it looks again as a user would.
func (l *lab) answerAbout(p sessions.Pane, about string, answer ...string) (q agent.Question) {
	l.T.Helper()
	p.Until("it takes an answer about "+about, func() bool {
		q = l.question(p)
		return strings.Contains(q.Text, about) && l.Try(append([]string{"answer", p.Name, "--dialog", q.Token}, answer...)...).Code == 0
	})
	return q
}

// question is empty while there is no dialog.
func (l *lab) question(p sessions.Pane) (q agent.Question) {
	if shown := l.Try("answer", p.Name, "--json"); shown.Code == 0 {
		rig.Check(l.T, json.Unmarshal([]byte(shown.Stdout), &q))
	}
	return q
}

// The same command comes twice, so a yes that allowed more than one use would show.
func (c *trial) answerDialogs() string {
	step := mockmodel.Step{Shell: "touch once", Escalate: true}
	if c.cli.Name == "pi" { // which asks only when a rule does
		step.Shell += " doubtful"
	}
	c.model.Script(step, step)
	c.p.Submit("do it twice")
	first := c.answerAbout(c.p, "touch once", "yes")
	if strings.Contains(first.Text, "latest request") || strings.Contains(first.Text, "do it twice") {
		c.T.Errorf("this is not just the dialog:\n%s", first.Text)
	}
	c.p.Until("the command has run", func() bool { return c.made("once") })
	c.p.Until("it asks again", func() bool {
		q := c.question(c.p)
		return strings.Contains(q.Text, "touch once") && q.Token != first.Token
	})
	c.Sh("rm project/once")
	c.Fails(1, "changed or gone|shows no permission dialog", "answer", c.p.Name, "yes", "--dialog", first.Token)
	c.answerAbout(c.p, "touch once", "no", "once is enough")
	c.receives(c.p, "once is enough")
	if c.settle(); c.made("once") {
		c.T.Error("the command that was refused has run")
	}
	return "yes"
}

func (c *trial) lastWords() string {
	c.model.Script(mockmodel.Step{Text: "The cart is done.\n\nShall I use cents?"})
	c.p.Submit("how far are you?")
	rig.Matches(c.T, `asks: The cart is done. Shall I use cents\?`, func() string { return c.Run("needs") })
	return "yes"
}

// The rule lets the tool get as far as the CLI's own question.
func (c *trial) ruleDeniesARequest() string {
	if _, ok := c.cli.Hooks.Events["PermissionRequest"]; !ok {
		return "it has no such hook"
	}
	c.model.Script(mockmodel.Step{Shell: "touch by-hand", Escalate: true})
	c.p.Submit("make it")
	c.receives(c.p, "use the Makefile")
	c.p.Is(agent.Idle)
	return yesOrNo(!c.made("by-hand"))
}
