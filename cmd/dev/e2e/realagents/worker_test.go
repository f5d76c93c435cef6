//go:build agents && linux

package realagents

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/agents/clis"
	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

// up starts a team of workers, each in a worktree and named after its CLI, in a project that the CLIs trust.
func (l *lab) up(names ...string) {
	team := "land: {branch: main}\nagents:\n"
	for _, name := range names {
		run := habitsOf[name].command
		if name == "claude" {
			run += " --allowedTools Write"
		}
		team += fmt.Sprintf("  - {name: %s, run: %q, dispatch: true, worktree: true}\n", name, run)
	}
	l.Write("project/.ragtime/team.yaml", team)
	l.Sh("cd project; git init -q -b main; git add .; git commit -qm start; rt trust; rt up")
	for _, name := range names {
		l.ready(name)
	}
}

// finishing is the step with which a brief says to finish its task.
func finishing(cli, brief string) mockmodel.Step {
	if _, command, ok := strings.Cut(brief, "\nrt tool move "); ok {
		return mockmodel.Step{Shell: "rt tool move " + strings.Split(command, "\n")[0]}
	}
	steps := planOf(cli, brief).steps
	return steps[len(steps)-1]
}

// Nobody answers a dialog, whether about the worktree or about a tool.
func TestEveryCLIWorksInATeamUnattended(t *testing.T) {
	t.Parallel()
	for _, cli := range clis.Builtin() {
		t.Run(cli.Name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			l.model.Think(func(r mockmodel.Request) mockmodel.Step {
				if at := briefStart.FindStringIndex(r.News); at != nil {
					return finishing(cli.Name, r.News[at[0]:])
				}
				return mockmodel.Step{}
			})
			l.up(cli.Name)
			l.Sh("cd project; rt task add One --id one --state pending; rt task add Two --id two --state pending")
			p := sessions.Of(l.Rig, cli.Name)
			p.Until("both tasks are done", func() bool { return len(strings.Fields(l.Run("fs", "ls", "tasks/done"))) == 2 })
			p.Is(agent.Idle)
			rig.Matches(t, `\A\z`, func() string { return l.Run("needs") })
		})
	}
}

func TestATaskGoesFromALimitedClaudeToCodex(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.up("claude", "codex")
	claude, codex := sessions.Of(l.Rig, "claude"), sessions.Of(l.Rig, "codex")
	file := l.FS("tasks/active/cart.json")
	l.model.Script(
		mockmodel.Step{Tool: "Write", Input: input{"file_path": claude.Status().Cwd + "/cart.txt", "content": "by claude\n"}},
		mockmodel.Step{Shell: `echo '{"title": "Cart", "notes": "prices are in cents"}' > ` + file},
		mockmodel.Step{Text: "The cart is done, and tax is next."}, // at which it is reminded of its task
		mockmodel.Step{LimitedUntil: time.Now().Add(3 * time.Hour)},
	)
	var brief string
	var steps []mockmodel.Step
	l.model.Think(func(r mockmodel.Request) (step mockmodel.Step) {
		if at := briefStart.FindStringIndex(r.News); at != nil {
			brief = r.News[at[0]:]
			steps = []mockmodel.Step{{Shell: "cat cart.txt > tax.txt"}, finishing("codex", brief)}
		}
		if len(steps) > 0 {
			step, steps = steps[0], steps[1:]
		}
		return step
	})
	l.Sh("cd project; rt task add Cart --id cart --state pending")
	claude.Is(agent.Limited)
	codex.Until("the task has landed", func() bool { return l.made("tax.txt") && l.Try("fs", "cat", "tasks/done/cart.json").Code == 0 })
	codex.Is(agent.Idle)
	done := rig.JSON[struct {
		Owner    string
		Attempts int
	}](l.Rig, "fs", "cat", "tasks/done/cart.json")
	if tax := l.Sh("cat project/tax.txt"); tax != "by claude" || done.Owner != "codex" || done.Attempts != 0 {
		t.Errorf("the task is %+v, and Codex found %q", done, tax)
	}
	l.receives(codex, "Its notes:\n> prices are in cents\nIts last answer:\n> The cart is done, and tax is next.")

	claude.Holds("limit")
	claude.Submit("are you back?") // a prompt ends the wait
	l.receives(claude, "task cart went to codex")
}
