package team

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/mux/agent"
)

const guard = `
match: {event: vfs-move, vfs_path: tasks/active/*, session: "*"}
actions:
  - type: starlark
    script: |
      if event.before.get("embargo"):
          reject("%s is under embargo" % event.id)
`

func TestAUsersGuardHoldsAtEveryEntrance(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	sessions.InstallStandIn(r)
	r = repository(r, "shop")
	r.Write(r.Home+"/rules/guard.yaml", guard)
	rig.Matches(t, "guard", func() string { return r.Run("rules", "list") })
	r.Sh(`echo '{"title": "Secret", "priority": "critical", "embargo": true}' >$FS/tasks/pending/secret.json`)
	w := newPuppet(r, "w")
	const why = "secret is under embargo"

	w.cannot("mv ready/secret.json tasks/active/")
	contains(t, read(r.FS("errors")), why)
	for _, claim := range []string{"rt fs mv ready/secret.json tasks/active/", "rt task move secret active", "rt task give secret w"} {
		contains(t, w.cannot(claim), why)
	}
	r.Fails(1, why, "task", "give", "secret", "w")
	contains(t, r.TrySh(`echo '{"owner": "w", "embargo": true}' | rt fs write tasks/active/other.json`).Stderr, "other is under embargo")

	screen := r.Terminal(140, 30, "rt")
	screen.Keys("C-b", "t")
	screen.Wait("Secret")
	screen.Keys("a")
	screen.Wait("Give Secret to")
	screen.Keys("Enter")
	screen.Wait(why)

	add(r, "a")
	contains(t, w.does("rt task next"), `"id": "a"`)
	equal(t, "why it was passed over", tasks(r)["secret"].Delay, "w was refused it: "+why)

	team(r, "agents: [{name: d, run: claude, dispatch: true}]")
	r.Run("up")
	agentOf(r, "d").Is(agent.Idle)
	add(r, "b")
	equal(t, "owner", awaitTask(r, "b", "active").Owner, "d")
	equal(t, "why it was passed over", tasks(r)["secret"].Delay, "d was refused it: "+why)
	changes := rig.JSON[[]struct{ Actor string }](r, "log", "tasks/active/b.json", "--json")
	equal(t, "who moved it", changes[len(changes)-1].Actor, "dispatch")

	r.Sh(`sed -i '/embargo":/d' $FS/tasks/pending/secret.json`)
	contains(t, w.does("rt task next"), `"id": "secret"`)
}

func TestATaskThatCannotBePrintedIsPutBack(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	add(r, "a")
	contains(t, newPuppet(r, "w").cannot("rt task next 1</dev/null"), "bad file descriptor")
	if a := tasks(r)["a"]; a.State != "pending" || a.Attempts != 0 {
		t.Errorf("the task is %+v", a)
	}
}

func TestTheIdOfATaskThatWasNeededIsNotPickedAgain(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	add(r, "ship", "--needs", "run-tests")
	equal(t, "an id that is waited for", r.Run("task", "add", "Run tests", "--state", "done"), "run-tests")
	r.Run("fs", "rm", "tasks/done/run-tests.json")
	equal(t, "the next id", r.Run("task", "add", "Run tests"), "run-tests-2")

	add(r, "later", "--needs", "slip")
	r.Run("task", "add", "Slip", "--state", "done")
	r.Run("undo")
	equal(t, "ready after an undo", strings.TrimSpace(r.Run("fs", "ls", "ready")), "ship.json")
}

func TestWithTwoTeamsUpAHandWrittenTaskIsItsPanesOrSaysWhyItWaits(t *testing.T) {
	t.Parallel()
	user := rig.Mounted(t)
	shop, blog := repository(user, "shop"), repository(user, "blog")
	for _, r := range []*rig.Rig{shop, blog} {
		team(r, "agents: [{name: w, run: cat}]")
		r.Run("up")
	}
	blog.Run("sh", "send", blog.Run("sh", "new"), `echo '{}' >$RAGTIME_FS/tasks/pending/post.json`, "--enter")
	equal(t, "project", awaitTask(user, "post", "pending").Project, blog.Dir)
	user.Sh(`echo '{}' >$FS/tasks/pending/anyones.json`)
	contains(t, user.Run("task", "list"), "it does not say whose it is")
}
