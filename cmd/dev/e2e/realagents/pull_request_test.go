//go:build agents && linux

package realagents

import (
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/mockmodel"
	"ragtime/cmd/dev/e2e/pulls"
)

func TestFiveTasksAreMerged(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.model.Think((&workers{home: l.Dir, plans: map[string]*plan{}}).think)
	pulls.Clone(l.Rig, "project").LandFive(`[{name: claude, count: 2, run: "claude --permission-mode manual --allowedTools 'Bash(sh:*)'", dispatch: true, worktree: true}]`)

	for _, news := range []string{pulls.CILog, pulls.LineComment, "leave no markers: prices.txt"} {
		briefs := slices.DeleteFunc(slices.Clone(l.model.Requests()), func(r mockmodel.Request) bool {
			return !briefStart.MatchString(r.News) || !strings.Contains(r.News, news)
		})
		if len(briefs) != 1 {
			t.Errorf("%d briefs had %q", len(briefs), news)
		}
	}
}
