//go:build agents && linux

package realagents

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/mux/agent"
)

func TestACLIThatMadeItsOwnWorktreeResumesInIt(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{
		"claude": "-w", "codex": "--worktree", "qwen": "--worktree", "gemini": "--yolo -w", "copilot": "--allow-all --worktree",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLab(t)
			l.Sh(`sed -i 's/^{/{"experimental": {"worktrees": true}, /' .gemini/settings.json`)
			l.Sh("cd project; git init -q -b main; git add .; git commit -qm start")
			p := l.start(name, strings.Fields(flags)...)
			where := func(turn string) string {
				l.model.Script(mockmodel.Step{Shell: "echo " + turn + "; pwd"})
				l.Run("send", name, "where are you?")
				printed := regexp.MustCompile(turn + `(?:\n|\\n)(/[^\s\\]*)`) // Codex shows its model a string of JSON
				p.Until("it says where it is", func() bool { return printed.MatchString(l.model.Context()) })
				p.Is(agent.Idle)
				return firstMatch(printed, l.model.Context())
			}
			first, conversation := where("first"), p.Status().Conversation
			l.Run("stop")
			l.Run("sh", "restart", name)
			l.ready(name)
			second := where("second")
			if trees := l.Sh("git -C project worktree list"); first == l.project || second != first || strings.Count(trees, "\n") != 1 || p.Status().Conversation != conversation {
				t.Errorf("it worked in %s, and then in %s:\n%s\n%s", first, second, trees, p.Screen())
			}
		})
	}
}

// With its automatic continue off, as at a weekly limit, it opens a menu.
func TestClaudesMenuAtALimitIsClosedWhenThatEnds(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	p := l.start("claude", "--settings", `{"autoContinueAtUsageLimit": false}`)
	refuse := l.busy(p, mockmodel.Step{LimitedUntil: time.Now().Add(habitsOf["claude"].limitFor)})
	p.Shows("esc to interrupt") // refused before it has drawn that, it often opens no menu
	resumed := make(chan struct{})
	l.model.Think(func(mockmodel.Request) mockmodel.Step {
		select {
		case <-resumed:
		default:
			close(resumed)
		}
		return mockmodel.Step{}
	})
	refuse()
	p.Shows("Stop and wait")
	if !l.await(2*time.Minute, resumed) {
		t.Fatalf("it did not go on:\n%s", p.Screen())
	}
	l.receives(p, "limit should be over")
}
