package team

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
)

// withEitherRules runs a test on the built-in rules, and again with the published ones in their place.
func withEitherRules(t *testing.T, test func(*testing.T, *rig.Rig)) {
	t.Parallel()
	t.Run("built-in", func(t *testing.T) { test(t, rig.Mounted(t)) })
	t.Run("published", func(t *testing.T) {
		need.FUSE(t)
		r := rig.New(t)
		for _, name := range []string{"task-state.yaml", "message-bus.yaml"} {
			r.Write(filepath.Join(r.Home, "rules", name), read(need.Shared(t, "published-rules", name)))
		}
		r.Run("mount")
		contains(t, r.Run("rules", "show", "builtin:task-state"), "skip macOS metadata files")
		test(t, r)
	})
}

func TestOfRacingClaimsOneWins(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		const count = 40
		var racers []*puppet
		for _, name := range []string{"w1", "w2", "w3", "w4"} {
			racers = append(racers, newPuppet(r, name))
		}
		r.Sh(fmt.Sprintf(`for i in $(seq %d); do echo '{}' >$FS/tasks/pending/t$i.json; done`, count))
		var results []func() rig.Result
		for i, racer := range racers {
			from := []string{"ready", "tasks/pending"}[i%2]
			results = append(results, racer.start(fmt.Sprintf(`rt fs wait tasks/inbox/go.json >/dev/null
				for i in $(seq %d); do if mv %s/t$i.json tasks/active/ 2>/dev/null; then echo t$i; fi; done`, count, from)))
		}
		r.Sh(`echo '{}' >$FS/tasks/inbox/go.json`)
		won := map[string]string{}
		for i, result := range results {
			for id := range strings.FieldsSeq(result().Stdout) {
				equal(t, "an earlier winner of "+id, won[id], "")
				won[id] = racers[i].name
			}
		}
		equal(t, "tasks won", len(won), count)
		for id, task := range tasks(r) {
			equal(t, "owner of "+id, task.Owner, won[id])
		}
	})
}

func TestOnlyItsOwnerOrTheHumanTouchesAnActiveTask(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		owner, other := newPuppet(r, "w1"), newPuppet(r, "w2")
		add(r, "a")
		owner.does("mv tasks/pending/a.json tasks/active/")
		held := read(r.FS("tasks/active/a.json"))
		for _, theft := range []string{
			"mv tasks/active/a.json tasks/done/",
			"mv tasks/active/a.json tasks/active/b.json",
			"rm tasks/active/a.json",
			`echo '{"owner": "w2"}' >tasks/active/a.json`,
			`echo '{}' >tasks/pending/a.json`,
			"sed -i s/w1/w2/ tasks/active/a.json",
			`echo '{}' >tasks/inbox/mine.json; mv tasks/inbox/mine.json tasks/active/a.json`,
			"rt task give a w2",
		} {
			other.cannot(theft)
			equal(t, "the task after "+theft, read(r.FS("tasks/active/a.json")), held)
		}
		contains(t, other.cannot("rt task move a done"), "belongs to w1")
		contains(t, read(r.FS("errors")), "belongs to w1")

		owner.does(`echo '{"notes": "half done"}' >tasks/active/a.json`)
		equal(t, "owner after a new body", tasks(r)["a"].Owner, "w1")
		r.Sh("mv $FS/tasks/active/a.json $FS/tasks/pending/")
		equal(t, "owner once the human took it back", tasks(r)["a"].Owner, "")
	})
}

func TestADeadOwnersTaskReturnsAtOnceAndFailsTheThirdTime(t *testing.T) {
	withEitherRules(t, func(t *testing.T, r *rig.Rig) {
		add(r, "a")
		add(r, "b", "--needs", "a")
		for i, end := range []func(){
			func() { rig.Check(t, syscall.Kill(running(r)["w"].PID, syscall.SIGKILL)) },
			func() { r.Run("sh", "kill", "w") },
			func() { r.Run("sh", "send", "w", "\x04") },
		} {
			newPuppet(r, "w").does("mv ready/a.json tasks/active/")
			end()
			got := awaitTask(r, "a", []string{"pending", "pending", "failed"}[i])
			equal(t, "attempts", got.Attempts, i+1)
			equal(t, "owner", got.Owner, "")
		}
		contains(t, tasks(r)["a"].Failure, "tried 3 times")
		equal(t, "why b is stuck", tasks(r)["b"].Stuck, "needs a, which failed")
		r.Terminal(120, 30, "rt").Wait(`1 needs you`)
	})
}

func TestAClaimLastsAsLongAsTheProcess(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	add(r, "slow")
	slow := newPuppet(r, "w1")
	slow.does("rt task next")
	pid := running(r)["w1"].PID
	rig.Check(t, syscall.Kill(pid, syscall.SIGSTOP))
	contains(t, newPuppet(r, "w2").cannot("rt task next --timeout 300ms"), "timed out")
	rig.Check(t, syscall.Kill(pid, syscall.SIGCONT))
	slow.does("mv tasks/active/slow.json tasks/done/")

	// A lease would need a timer.
	for _, rule := range rig.JSON[[]struct{ Name string }](r, "rules", "list", "--json") {
		if strings.Contains(r.Run("rules", "show", rule.Name), "every:") {
			t.Errorf("%s has a timer", rule.Name)
		}
	}
}

func TestTasksReturnAfterARestartWithoutCostingATry(t *testing.T) {
	t.Parallel()
	for how, end := range map[string]func(*rig.Rig){
		"stop":  func(r *rig.Rig) { r.Run("stop") },
		"crash": (*rig.Rig).PowerCut,
	} {
		t.Run(how, func(t *testing.T) {
			r := rig.Mounted(t)
			add(r, "a")
			newPuppet(r, "w1").does("rt task next")
			end(r)
			rig.Eventually(t, "a new server", func() bool { return r.Try("start").Code == 0 })
			got := awaitTask(r, "a", "pending")
			equal(t, "attempts", got.Attempts, 0)
			equal(t, "owner", got.Owner, "")
		})
	}
}

func TestUndoGivesNoTaskBackToTheDead(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	add(r, "a")
	newPuppet(r, "w1").does("rt task next; mv tasks/active/a.json tasks/done/")
	r.Run("sh", "kill", "w1")
	changes := rig.JSON[[]struct{ ID int }](r, "log", "tasks/done", "--json")
	r.Run("undo", fmt.Sprint(changes[len(changes)-1].ID))
	equal(t, "state", tasks(r)["a"].State, "pending")
}
