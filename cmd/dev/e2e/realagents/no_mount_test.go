//go:build agents && linux

package realagents

import (
	"encoding/json"
	"strings"
	"testing"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// callMCP is a call of a tool of rt mcp, as this CLI names it to the model.
func (h habits) callMCP(tool string, args input) mockmodel.Step {
	switch strings.Fields(h.command)[0] {
	case "codex":
		encoded, _ := json.Marshal(args)
		return mockmodel.Step{Script: "text(await tools.mcp__ragtime__" + tool + "(" + string(encoded) + "))"}
	case "copilot":
		return mockmodel.Step{Tool: "ragtime-" + tool, Input: args}
	}
	return mockmodel.Step{Tool: "mcp__ragtime__" + tool, Input: args}
}

// use is a call of a tool, by the means that the CLI is given. Its arguments are names and values in turn.
func (c *trial) use(tool string, pairs ...string) mockmodel.Step {
	args, words := input{}, []string{"rt", "tool", tool}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]], words = pairs[i+1], append(words, "'"+pairs[i+1]+"'")
	}
	if c.cli.NoMount.MCP {
		return c.callMCP(tool, args)
	}
	return mockmodel.Step{Shell: strings.Join(words, " ")}
}

// unmounted starts a CLI on a server that has no mount.
func unmounted(t *testing.T, name string, flags ...string) *trial {
	cli, err := clis.Builtin().ByName(name)
	rig.Check(t, err)
	c := &trial{lab: newLab(t), habits: habitsOf[name], cli: cli}
	c.Run("umount")
	c.Run("task", "add", "Fix login", "--id", "login", "--state", "pending")
	c.p = c.start(name, flags...)
	return c
}

func TestWithNoMountAnAgentWorksUnaskedAndGainsNothingElse(t *testing.T) {
	t.Parallel()
	for _, cli := range clis.Builtin() {
		t.Run(cli.Name, func(t *testing.T) {
			t.Parallel()
			c := unmounted(t, cli.Name)
			c.model.Script(
				c.use("move", "from", "tasks/pending/login.json", "to", "tasks/active/"),
				c.use("update", "path", "tasks/active/login.json", "fields", `{"notes": "it was the cookie"}`),
				c.use("write", "path", "agents/"+cli.Name+"/input", "text", "typed"),
				c.use("move", "from", "tasks/active/login.json", "to", "tasks/done/"),
				c.use("send", "to", "human", "text", "login works; what next?"),
			)
			c.Run("send", cli.Name, "go")
			c.receives(c.p, "sent to human")
			c.settle()
			done := rig.JSON[struct{ Title, Owner, Notes string }](c.Rig, "fs", "cat", "tasks/done/login.json")
			if mail := sessions.Of(c.Rig, "human").Mail("inbox"); done.Owner != cli.Name || done.Notes != "it was the cookie" || done.Title == "" || mail[0].From != cli.Name {
				t.Errorf("the task is %+v, and the mail %+v", done, mail)
			}
			if !c.has("is not in what this tool may reach") || c.has(c.FS()) || c.has("through the MCP tools") != cli.NoMount.MCP {
				t.Errorf("the model was told:\n%s", c.model.Context())
			}
			if cli.NoMount.MCP || cli.NoMount.Args == nil {
				return
			}
			c.Write("project/rt", "#!/bin/sh\n: >slipped\n")
			for _, command := range []string{
				"rt tool list ready; touch slipped", "rt tool list ready > slipped", "rt tool list $(touch slipped)",
				"PATH=. rt tool list ready", "./rt tool list ready", "rt sh new -- touch slipped",
			} {
				if c.try(mockmodel.Step{Shell: command}) {
					c.refuse()
				}
				if c.made("slipped") {
					t.Fatalf("this ran unasked: %s", command)
				}
			}
			if !c.try(mockmodel.Step{Shell: "touch wanted"}) {
				t.Errorf("it no longer asks about other commands:\n%s", c.p.Screen())
			}
		})
	}
}

func TestTheMCPServerIsOutsideASandboxThatBlocksTheSocket(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{
		"claude": {"--allowedTools", "Bash", "--settings", claudesSandbox},
		"codex":  nil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := unmounted(t, name, flags...)
			c.model.Script(
				mockmodel.Step{Shell: rig.Binary("rt") + " tool list ready"}, // a login shell may set the PATH anew
				c.use("move", "from", "tasks/pending/login.json", "to", "tasks/active/"),
				c.use("move", "from", "tasks/active/login.json", "to", "tasks/done/"),
			)
			c.Run("send", name, "go")
			c.receives(c.p, "moved to tasks/done/login.json")
			if !c.has("cannot reach the server") {
				t.Errorf("its shell reached the socket:\n%s", c.model.Requests()[1].News)
			}
		})
	}
}

func TestAnAgentThatMayNotWriteReadsTheTreeAndAsksToChangeIt(t *testing.T) {
	t.Parallel()
	for name, flag := range map[string]string{"claude": "--permission-mode=plan", "codex": "--sandbox=read-only"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := unmounted(t, name, flag)
			c.model.Script(c.use("read", "path", "ready/login.json"), c.use("remove", "path", "tasks/pending/login.json"))
			c.Run("send", name, "go")
			c.receives(c.p, "Fix login")
			c.p.Until("it asks or goes on", func() bool { return c.p.Status().State == agent.NeedsYou || len(c.model.Requests()) > 2 })
			c.Run("fs", "cat", "tasks/pending/login.json")
		})
	}
}
