package team

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func names(r *rig.Rig) string { return strings.Join(slices.Sorted(maps.Keys(running(r))), " ") }

func TestUpStartsOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Fails(1, `there is no .*team.yaml: .rt init. writes one`, "up")
	team(r, "agents:\n  - {name: lead, run: cat, prompt: Plan it.}\n  - {name: worker, count: 2, run: cat}")
	var racing sync.WaitGroup
	for range 3 {
		racing.Go(func() {
			if up := r.Try("up"); up.Code != 0 {
				t.Errorf("one of three at once: %s", up.Stderr)
			}
		})
	}
	racing.Wait()
	before := running(r)
	equal(t, "sessions", names(r), "lead worker-1 worker-2")
	equal(t, "windows", len(rig.JSON[[]any](r, "window", "list", "--json")), 1)
	equal(t, "lead's mail", r.Run("fs", "ls", "messages/lead/inbox"), "first-prompt.json")

	rig.Check(t, syscall.Kill(before["lead"].PID, syscall.SIGKILL))
	r.Run("sh", "wait", "lead", "--state", "exited")
	contains(t, r.Run("up"), "lead started\nworker-1 is running already")
	equal(t, "worker-1", running(r)["worker-1"].PID, before["worker-1"].PID)
	equal(t, "lead's mail", r.Run("fs", "ls", "messages/lead/inbox"), "first-prompt.json")

	r.Run("stop")
	r.Run("up")
	equal(t, "sessions after a restart", names(r), "lead worker-1 worker-2")
	equal(t, "windows after a restart", len(rig.JSON[[]any](r, "window", "list", "--json")), 1)
}

func TestAMistakeOrALackOfTrustStartsNothing(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	const good = "agents:\n  - name: lead\n    run: cat\n    worktree: true\n"
	for text, want := range map[string]string{
		good + "  - name: b\n    run: cat\n    dispach: true\n": `team.yaml:7: .*dispatch`,
		good + "  - name: b\n    run: no-such-program\n":        `team.yaml:6: cannot find`,
		good + "  - name: b\n    run: codex\n    budget_usd: 1": `team.yaml:7: codex reports no cost`,
		good: `rt trust`,
	} {
		r.Write(".ragtime/team.yaml", text)
		r.Fails(1, want, "up")
		r.Fails(1, want, "up", ".ragtime/team.yaml")
	}
	team(r, good)
	r.Write(".ragtime/team.yaml", good+"    setup: touch x\n")
	r.Fails(1, `rt trust`, "up")
	equal(t, "sessions", names(r), "")
	equal(t, "branches", r.Sh("git branch --list 'rt/*'"), "")
}

func TestDownReturnsTasksAtNoCostAndSparesOtherPanes(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Run("sh", "new", "--name", "mine", "--", "cat")
	team(r, "agents: [{name: worker, count: 2, run: rt task next --wait; cat}]")
	add(r, "a")
	r.Run("up")
	awaitTask(r, "a", "active")
	r.Run("down")
	equal(t, "sessions", names(r), "mine")
	got := tasks(r)["a"]
	equal(t, "state", got.State, "pending")
	equal(t, "attempts", got.Attempts, 0)
	contains(t, r.Run("down"), "no team is up")

	r.Run("up")
	r.Run("sh", "kill", awaitTask(r, "a", "active").Owner)
	rig.Eventually(t, "a later death costs a try", func() bool { return tasks(r)["a"].Attempts == 1 })
}

func TestTwoProjectsKeepToTheirOwnTasksAndTeams(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	shop, blog := repository(r, "shop"), repository(r, "my blog")
	for _, in := range []*rig.Rig{shop, blog} {
		team(in, `agents: [{name: worker, run: "while :; do rt task next --wait; done"}]`)
		in.Run("up")
	}
	contains(t, blog.Run("up"), "my-blog-worker is running already")
	equal(t, "sessions", names(r), "my-blog-worker worker")

	add(r, "anyones", "--priority", "critical")
	add(shop, "cart")
	add(blog, "post")
	equal(t, "owner of cart", awaitTask(r, "cart", "active").Owner, "worker")
	equal(t, "owner of post", awaitTask(r, "post", "active").Owner, "my-blog-worker")
	equal(t, "a task with no project, while two teams are up", tasks(r)["anyones"].State, "pending")

	shop.Run("down")
	equal(t, "sessions", names(r), "my-blog-worker")
	equal(t, "owner once one team is left", awaitTask(r, "anyones", "active").Owner, "my-blog-worker")
	equal(t, "the shop's task", tasks(r)["cart"].State, "pending")
}

func TestUpAndDownLeaveAPaneOfTheSameNameAlone(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Run("sh", "new", "--name", "lead", "--", "cat")
	team(r, "agents: [{name: lead, run: cat}, {name: w, run: cat}]")
	r.Fails(1, "lead did not start: a pane outside the team has that name", "up")
	equal(t, "sessions", names(r), "lead w")
	r.Run("down")
	equal(t, "sessions", names(r), "lead")
}
