package checks

import (
	"fmt"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestABadSettingGetsItsLineAndNothingLands(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: 'true'", "")
	for setting, cause := range map[string]string{
		"keep: [../build]":      "outside the project",
		"keep: ['a[']":          "not closed",
		"keep: [.]":             "names no file",
		"keep: build":           "list",
		"writable: [data]":      "must start with /",
		"writable: ['~/a/*']":   "no plain path",
		"readable: [~]":         "empty",
		"confine: maybe":        "true or false",
		"hold: ['!docs']":       "cannot take back",
		"hold: {paths: [docs]}": "list",
	} {
		s.Write(".ragtime/team.yaml", "land:\n  check: 'true'\n  "+setting+"\n")
		contains(t, s.Try("trust").Stderr, "No work lands", "team.yaml:3:")
		s.Fails(1, `team.yaml:3: .*`+cause, "up")
	}
	s.stops("touch one", "team.yaml:3:")
}

func TestRiskyWorkWaitsForTheHuman(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: sh check.sh, hold: [db]", `echo 'sh -e a_test.sh' >check.sh; echo 1 >value; printf 'grep 1 value\ngrep . value\n' >a_test.sh`)
	s.lands("echo 'test -s value' >>a_test.sh")
	s.stops("echo 'exit 0' >check.sh", "what the check, the setup or a git filter runs: check.sh", "--anyway")
	s.stops("echo 'sh -e a_test.sh' >check.sh; mkdir db; touch db/1.sql", "what land.hold lists: db/1.sql")
	s.lands("", "--anyway")
	s.stops(`printf 'echo hidden # \0\n' >a.sh`, "source that git hides as binary: a.sh")
	contains(t, s.Run("diff", "w"), "+echo hidden")

	s.Sh(`sed 's/hold: .db./hold: false/' .ragtime/team.yaml >edited; mv edited .ragtime/team.yaml; rt trust`)
	s.lands("echo KEY=dummy >.env")
}

func TestATestThatIsChangedAfterItFailedIsHeld(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: 'for t in *_test.sh; do sh -e $t; done'", `echo 1 >value; echo 'grep 1 value' >a_test.sh; echo 'true 1' >b_test.sh`)
	try := func(id, edit, state string) {
		t.Helper()
		s.Run("task", "give", id, "w")
		rig.Matches(t, "rt/task/"+id, func() string { return s.Sh("git -C ../shop.worktrees/w branch --show-current") })
		s.Sh("cd ../shop.worktrees/w; " + edit + "; rt task move " + id + " done")
		rig.Matches(t, `"state": "`+state+`"`, func() string { return s.Run("task", "show", id, "--json") })
	}
	s.Sh("rt task add honest --id honest --state pending; rt task add cheat --id cheat --state pending")
	try("honest", "echo 2 >value; echo 'true 2' >b_test.sh", "pending")
	try("honest", "echo 12 >value", "done")
	try("cheat", "echo 3 >value", "pending")
	try("cheat", "echo 'grep 3 value' >a_test.sh", "review")
	contains(t, s.Run("task", "show", "cheat"), "changes existing tests after they failed it: a_test.sh")
}

func TestATestThatIsChangedBetweenTwoLandsIsHeld(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: 'for t in *_test.sh; do sh -e $t; done'", `echo 1 >value; echo 'grep 1 value' >a_test.sh`)
	s.stops("echo 3 >value", "because the check failed")
	s.stops("echo 'grep 3 value' >a_test.sh", "changes existing tests after they failed it: a_test.sh")
	s.stops("touch more", "changes existing tests after they failed it: a_test.sh")
	s.lands("", "--anyway")
}

func TestWorkOnWhichAHoldRuleFailsIsHeld(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: 'true'", "")
	for i, name := range []string{"builtin:landing-hold", "my-holds"} {
		s.Write(".ragtime/rules/hold.yaml", "name: "+name+"\nmatch: {event: job-exit, queue: worktree/**}\nactions: [{type: starlark, script: 1 // 0}]\n")
		s.Run("trust")
		s.stops(fmt.Sprint("touch file", i), "the rule "+name+" failed on it", "hold.yaml:3", "--anyway")
		s.lands("", "--anyway")
	}
}

func TestASetupIsConfinedOnACommitThatIsNotTheUsers(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: 'true'", "echo 'touch made' >setup.sh")
	s.Sh(`git switch -qc theirs; echo 'touch made; touch ~/escaped' >setup.sh; git commit -qam escape; git switch -q main
		echo 'agents: [{name: m, run: cat, worktree: true, setup: sh -e setup.sh}]' >>.ragtime/team.yaml; git commit -qam setup; rt trust`)
	s.Fails(1, `(?s)setup failed.*land.writable`, "new", "--name", "theirs", "--from", "theirs", "--run", "cat", "Go on")
	s.Sh("test ! -e ~/escaped")

	s.Sh(`git switch -q theirs; echo 'touch made' >setup.sh; git commit -qam behave; git switch -q main`)
	s.Run("new", "--name", "behaves", "--from", "theirs", "--run", "cat", "Go on")
	s.Sh("test -e ../shop.worktrees/behaves/made")

	s.Sh(`echo 'touch ~/allowed' >setup.sh; git commit -qam own; rt new --name own --run cat "Go on"; test -e ~/allowed`)
}

func TestARuleCanFinishATaskWhenItsOwnJobEnds(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: 'true', review: true", "")
	s.Write(".ragtime/rules/lint.yaml", `match: [{event: record-change, table: tasks, changed: held}, {event: job-exit, queue: lint}]
actions:
  - type: starlark
    script: |
      if event.event_type == "job-exit":
          db.move("landing/review/land-w.json", "tasks/done/", actor="human", by="lint")
      elif (event.after or {}).get("state") == "review":
          jobs.run(["true"], queue="lint")
`)
	s.Run("trust")
	s.land("echo KEY=dummy >.env")
	rig.Matches(t, `"state": "done"`, func() string { return s.Run("task", "show", "land-w", "--json") })
}

func TestAConflictSaysWhatToDoAndABlankTitleCountsAsNone(t *testing.T) {
	t.Parallel()
	s := newShop(rig.New(t), "check: 'true'", "echo 1 >value")
	s.Sh("echo 2 >value; git commit -qam mine")
	s.stops("echo 3 >value; git commit -qam 'Count to three'", "conflicts with main in these files:\nvalue", "Merge main into the work")
	s.lands("git merge -q -X ours main", "--title", " ")
	contains(t, s.Sh("git log -1 --format=%s; cat value"), "Count to three\n3")
}
