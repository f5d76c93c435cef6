//go:build agents && linux

package realagents

import (
	"strings"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/mux/agent"
)

// question waits for a dialog that rt answer can show, other than the one before.
func (c *trial) question(about string, before agent.Question) (q agent.Question) {
	c.T.Helper()
	c.p.Until("it asks about "+about, func() bool {
		if !strings.Contains(c.Try("answer", c.p.Name).Stdout, about) {
			return false
		}
		q = rig.JSON[agent.Question](c.Rig, "answer", c.p.Name, "--json")
		return q.Token != before.Token
	})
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
	first := c.question("touch once", agent.Question{})
	if strings.Contains(first.Text, "latest request") || strings.Contains(first.Text, "do it twice") {
		c.T.Errorf("this is not just the dialog:\n%s", first.Text)
	}
	c.Run("answer", c.p.Name, "yes", "--dialog", first.Token)
	c.p.Until("the command has run", func() bool { return c.made("once") })
	c.question("touch once", first)
	c.Sh("rm project/once")
	c.Fails(1, "changed or gone", "answer", c.p.Name, "yes", "--dialog", first.Token)
	c.Run("answer", c.p.Name, "no", "once is enough")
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
