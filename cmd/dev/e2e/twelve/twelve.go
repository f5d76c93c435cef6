// Package twelve is the run that a team must get right: a graph of
// twelve tasks, during which a busy worker dies.
package twelve

import (
	"slices"
	"strings"

	"ragtime/cmd/dev/e2e/rig"
)

// Fatal is the task whose first owner the test is to kill.
const Fatal = "api"

// plan is each task with its needs, those that come last first.
var plan = [][]string{
	{"release", "checkout", "docs"}, {"docs", "search", "ci"}, {"checkout", "cart", "login"},
	{"login", "auth", "pages"}, {"search", "api"}, {"cart", "api", "pages"},
	{"pages", "design"}, {"auth", "schema"}, {"api", "schema"},
	{"ci"}, {"design"}, {"schema"},
}

// Add makes the tasks, in the project of the rig's directory.
func Add(r *rig.Rig) {
	r.T.Helper()
	for _, task := range plan {
		r.Run("task", "add", "Do "+task[0], "--id", task[0], "--state", "pending", "--needs", strings.Join(task[1:], ","))
	}
}

type version struct {
	ID, State, Owner string
	Attempts         int
}

// Check waits for the last task. Then it requires from the history that each was claimed
// after its needs were done and finished once, and that only the victim's changed hands.
func Check(r *rig.Rig, victim string) {
	t := r.T
	t.Helper()
	if r.Try("fs", "wait", "tasks/done/release.json", "--timeout", "110s").Code != 0 {
		t.Fatalf("the work did not finish:\n%s\n%s", r.Run("task", "list"), r.Run("sh", "list"))
	}
	var finished []string
	claims := 0
	for _, change := range rig.JSON[[]struct{ Before, After version }](r, "log", "tasks", "--json", "--limit", "0") {
		was, is := change.Before, change.After
		if is.State == "active" && is.Owner != was.Owner {
			claims++
			for _, need := range plan[slices.IndexFunc(plan, func(task []string) bool { return task[0] == is.ID })][1:] {
				if !slices.Contains(finished, need) {
					t.Errorf("%s claimed %s before %s was done", is.Owner, is.ID, need)
				}
			}
		}
		if is.State == "done" && was.State != "done" {
			finished = append(finished, is.ID)
			if (is.Attempts == 1) != (is.ID == Fatal) || is.ID == Fatal && is.Owner == victim {
				t.Errorf("%s died holding %s, yet a task ended as %+v", victim, Fatal, is)
			}
		}
	}
	slices.Sort(finished)
	if claims != len(plan)+1 || len(finished) != len(plan) || len(slices.Compact(finished)) != len(plan) {
		t.Errorf("%d claims finished %v", claims, finished)
	}
}
