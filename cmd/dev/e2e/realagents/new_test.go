//go:build agents && linux

package realagents

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/rig"
)

// Nobody answers a question of trust: beside a trusted project, these two ask none.
func TestAnAgentOnAPromptWorksInItsWorktree(t *testing.T) {
	t.Parallel()
	for _, run := range []string{"claude --allowedTools Bash", "codex"} {
		t.Run(strings.Fields(run)[0], func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			const prompt = "Write a greeting"
			l.model.Think(func(request mockmodel.Request) mockmodel.Step {
				if strings.Contains(request.News, prompt) {
					return mockmodel.Step{Shell: "echo hello >greeting"}
				}
				return mockmodel.Step{}
			})
			project := *l.Rig
			project.Dir = l.project
			project.Sh("git init -q; git add .; git commit -qm start")
			name := project.Run("new", prompt, "--run", run)
			l.receives(l.ready(name), prompt)
			rig.Matches(t, `\+hello`, func() string { return project.Run("diff", name) })
			project.Run("discard", name)
			if left := project.Sh("git status --short; ls .."); strings.Contains(left, "greeting") || strings.Contains(left, "worktrees") {
				t.Errorf("left behind: %s", left)
			}
		})
	}
}
