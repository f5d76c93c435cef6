package team

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestATaskIsReadyOnlyOnceItsNeedsAreDone(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		w := newPuppet(r, "w1")
		add(r, "c", "--needs", "a,b")
		contains(t, r.Run("task", "list"), "needs a, which does not exist")
		add(r, "b", "--needs", "a")
		r.Fails(1, `a -> c -> a|a -> c -> b -> a`, "task", "add", "A", "--id", "a", "--needs", "c")
		add(r, "a")
		equal(t, "ready", r.Sh("ls $FS/ready"), "a.json")
		w.cannot("mv tasks/pending/c.json tasks/active/")
		contains(t, read(r.FS("errors")), "c is waiting on a, b")
		w.does("mv ready/a.json tasks/active/; mv tasks/active/a.json tasks/done/")
		equal(t, "ready", r.Sh("ls $FS/ready"), "b.json")
		equal(t, "c waits on", strings.Join(tasks(r)["c"].WaitingOn, ","), "b")
		r.Sh("rm $FS/ready/b.json")
		equal(t, "why c is stuck", tasks(r)["c"].Stuck, "needs b, which was deleted")
		r.Run("undo")
		equal(t, "why c is stuck", tasks(r)["c"].Stuck, "")
	})
}

func TestTheHumansPlainTaskGainsNoField(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		r = repository(r, "shop")
		r.Sh(`echo '{"title": "T"}' >$FS/tasks/inbox/t.json`)
		from := "inbox"
		for _, to := range []string{"pending", "active", "blocked", "failed", "done"} {
			r.Sh(fmt.Sprintf("mv $FS/tasks/%s/t.json $FS/tasks/%s/", from, to))
			equal(t, "fields in "+to, len(rig.JSON[map[string]any](r, "fs", "cat", "tasks/"+to+"/t.json")), len([]string{"id", "state", "title", "updated_at"}))
			from = to
		}
	})
}

func TestTaskNextGoesByPriorityThenAge(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	add(r, "low", "--priority", "low")
	add(r, "older")
	add(r, "newer", "--priority", "normal")
	add(r, "waits", "--priority", "critical", "--needs", "low")
	add(r, "high", "--priority", "high")
	for _, want := range []string{"high", "older", "newer", "low"} {
		equal(t, "next", rig.JSON[task](r, "task", "next").ID, want)
	}
	r.Fails(1, "no task is ready", "task", "next")
	r.Fails(124, "timed out", "task", "next", "--wait", "--timeout", "50ms")
}

func TestEachWaiterGetsATaskOfItsOwn(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	r.Run("task", "add", "Gate", "--id", "gate")
	var waiters []func() rig.Result
	want := []string{"a", "b", "c", "d", "e"}
	for _, id := range want {
		add(r, id, "--needs", "gate")
		waiters = append(waiters, newPuppet(r, "w"+id).start(`rt task next --wait | grep '"id"' | cut -d'"' -f4`))
	}
	r.Run("task", "move", "gate", "done")
	var got []string
	for _, wait := range waiters {
		got = append(got, strings.TrimSpace(wait().Stdout))
	}
	slices.Sort(got)
	equal(t, "claimed", fmt.Sprint(got), fmt.Sprint(want))
}
