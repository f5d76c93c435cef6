//go:build agents && linux

package realagents

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/pulls"
)

// The model knows only what its brief says, so a round mends nothing unless the log, the comment or the conflict has reached it.
func TestFiveTasksAreMerged(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	worked := regexp.MustCompile(`worked on (\w+)`)
	l.model.Think(func(request mockmodel.Request) (step mockmodel.Step) {
		if id := firstMatch(briefStart, request.News); id != "" {
			step.Shell = fmt.Sprintf("sh %s/work %s 0", l.Dir, id)
			for reason, news := range map[string]string{"ci": pulls.CILog, "review": pulls.LineComment, "conflict": "leave no markers: prices.txt"} {
				if strings.Contains(request.News, news) {
					step.Shell += " " + reason
				}
			}
		} else if id := firstMatch(worked, request.News); id != "" {
			step.Shell = fmt.Sprintf("mv %s %s/", l.FS("tasks/active", id+".json"), l.FS("tasks/done"))
		}
		return step
	})
	pulls.Clone(l.Rig, "project").LandFive(`[{name: claude, count: 2, run: "claude --permission-mode manual --allowedTools 'Bash(sh:*)'", dispatch: true, worktree: true}]`)
}
