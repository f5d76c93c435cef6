//go:build agents && linux

package realagents

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/cmd/dev/e2e/twelve"
)

// The model does as each brief says, but for the fatal task, whose first owner thinks until it is killed.
// Nobody answers a dialog, so one approval prompt would stop the run.
func TestATeamFinishesTwelveTasksThoughOneAgentIsKilled(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	finish := regexp.MustCompile(`(?m)^mv (\S+/tasks/active/(\S+)\.json) \S+`)
	stalled, next := false, map[string]string{}
	whoAmI := regexp.MustCompile(`You are (claude-\d|codex),`)
	thinking := make(chan string, 1)
	l.model.Think(func(request mockmodel.Request) mockmodel.Step {
		me := whoAmI.FindStringSubmatch(request.All)[1]
		brief := finish.FindStringSubmatch(request.News)
		switch {
		case brief != nil && brief[2] == twelve.Fatal && !stalled:
			stalled = true
			thinking <- me
			return mockmodel.Step{After: t.Context().Done()}
		case brief != nil:
			next[me] = brief[0]
			return mockmodel.Step{Shell: `echo '{"notes":"mind the ` + brief[2] + `"}' > ` + brief[1]}
		}
		defer delete(next, me)
		return mockmodel.Step{Shell: next[me]}
	})

	project := *l.Rig
	project.Dir = l.project
	project.Write(".ragtime/team.yaml", `agents:
  - {name: claude, count: 2, run: claude --permission-mode manual, dispatch: true, worktree: true, prompt: Work well.}
  - {name: codex, run: codex, dispatch: true, worktree: true, prompt: Work well.}
`)
	project.Sh("git init -q; git add .; git commit -qm start; rt trust; rt up")
	names := []string{"claude-1", "claude-2", "codex"}
	for _, name := range names {
		l.ready(name).HasRead(1)
		l.ready(name)
	}
	twelve.Add(&project)

	rig.Eventually(t, "an agent has "+twelve.Fatal, func() bool { return len(thinking) == 1 })
	victim := <-thinking
	rig.Check(t, syscall.Kill(sessions.Of(l.Rig, victim).Status().PID, syscall.SIGKILL))
	twelve.Check(&project, victim)

	for _, name := range names {
		if !strings.Contains(l.Run("task", "list"), name) && name != victim {
			t.Errorf("%s finished no task", name)
		}
	}
	var told bool
	for _, request := range l.model.Requests() {
		told = told || strings.Contains(request.News, "with these notes: mind the checkout")
	}
	if !told {
		t.Error("no model was given the notes of checkout")
	}
}
