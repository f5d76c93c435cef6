package work_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/work/task"
	"ragtime/score"
)

func TestAnAuthorHearsOfAFailureFromTheStartOfALongLog(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "check": `test ! -e bad || { echo '--- FAIL: TestCart'; seq 1000; exit 1; }`})
	w.worker("ann").does("a", "touch bad")
	told := w.until("a", "returned", func(t task.Task) bool { return t.Returned != nil }).Returned.Text
	w.contains(told, "--- FAIL: TestCart")
	w.contains(told, "1000")
}

func TestWhatPilesUpIsOneBatchByPriorityThenAge(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "check": counted})
	ann := w.worker("ann")
	for _, id := range []string{"old", "new"} {
		w.must(w.move(human, id, "tasks/pending"))
	}
	w.must(w.score.WriteFile(human, "tasks/pending/urgent.json", []byte(`{"title": "Do urgent", "priority": "high"}`)))
	letGo := ann.holdQueue()
	for _, id := range []string{"new", "old", "urgent"} {
		ann.does(id, "touch "+id)
	}
	letGo()
	last := w.settles("new", task.Done)
	w.is("git log --reverse --format=%s", "one Do first Do urgent Do old Do new")
	if checks := w.checks(); len(checks) != 2 || checks[1] != last.Landed {
		t.Errorf("%s landed after the checks of %q", last.Landed, checks)
	}
}

func TestARedBatchIsNarrowedDownAndTheThirdReturnFails(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "check": counted + "; test ! -e x || test ! -e y"})
	ann := w.worker("ann")
	letGo := ann.holdQueue()
	for _, id := range []string{"a", "x", "bad", "b", "y", "c"} {
		ann.does(id, "touch "+id)
	}
	letGo()
	for _, id := range []string{"a", "b", "c"} {
		w.settles(id, task.Done)
	}
	won, lost := "x", "y" // either passes without the other
	if w.until(won, "judged", func(t task.Task) bool { return !t.IsLanding() }).State != task.Done {
		won, lost = lost, won
	}
	w.settles(won, task.Done)
	w.contains(w.settles(lost, task.Pending).Returned.Reason, "check")
	w.is("ls", "a b c file first "+won)
	for _, state := range []string{task.Pending, task.Failed} {
		w.contains(w.settles("bad", task.Pending).Returned.Text, "bad is there")
		ann.claim("bad")
		w.contains(w.brief("ann", "bad"), "\nTo see all of it, run the check in your worktree:\n"+counted)
		ann.sh("test -e c")
		ann.finish("bad")
		w.settles("bad", state)
	}
	w.isTold(`task "Do bad" failed`)
	w.has("rt/task/bad", "a b bad c file first "+won)
	for _, tip := range strings.Fields(w.Sh("shop", "git log -g --format=%H main | sed '$d'")) {
		if !slices.Contains(w.checks(), tip) {
			t.Errorf("main was at %s, which was never checked", tip)
		}
	}
}

func TestATaskIsNotBlamedForAClashWithOneThatFails(t *testing.T) {
	w := newWorld(t, land{"check": counted})
	ann := w.worker("ann")
	letGo := ann.holdQueue()
	ann.does("bad", "touch bad; echo bad >file")
	ann.does("good", "echo good >file")
	ann.does("same", "echo good >file")
	letGo()
	w.settles("good", task.Done)
	w.contains(w.settles("same", task.Done).Why(), "on the target already")
	w.is("git branch --list rt/task/same", "")
}

func TestAFlakeIsRecorded(t *testing.T) {
	w := newWorld(t, land{"check": "test -e ~/once || { touch ~/once; exit 1; }"})
	ann := w.worker("ann")
	for _, id := range []string{"flaky", "steady"} {
		ann.does(id, "touch "+id)
		if got := w.settles(id, task.Done); got.Flaky != (id == "flaky") {
			t.Errorf("it ended as %+v", got)
		}
	}
}

func TestARedTargetBlamesNoTaskAndAdmitsOneThatMendsIt(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "check": counted})
	const spoil = "touch bad; git add bad; git commit -qm bad"
	w.Sh("shop", spoil)
	ann := w.worker("ann")
	ann.does("a", "touch a")
	w.delayed("a", "main fails the check by itself")
	w.isTold("main fails the check by itself")
	ann.does("b", "touch b")
	ann.does("mend", "rm bad")
	w.settles("a", task.Done)
	w.settles("b", task.Done)

	w.Sh("shop", spoil)
	ann.does("c", "touch c")
	w.delayed("c", "main fails the check by itself")
	w.Sh("shop", "git rm -q bad; git commit -qm mended")
	w.settles("c", task.Done)
	if r, _ := w.score.Query(task.Table, score.Query{Where: score.Filter{"attempts": nil, "flaky": nil}}); len(r) != 4 {
		t.Errorf("only %d tasks went unblamed", len(r))
	}
}

func TestWhatIsStaleInTheQueuesWorktreeMakesNoTargetRed(t *testing.T) {
	settings := land{"branch": "main", "setup": "cp file installed", "check": "cmp file installed; grep -q right .env"}
	w := newWorld(t, settings)
	w.Sh("shop", "printf 'installed\\n.env\\n' >.git/info/exclude; echo .env >.worktreeinclude; echo wrong >.env")
	ann := w.worker("ann")
	ann.does("a", "touch a")
	w.delayed("a", "main fails the check by itself")
	w.Sh("shop", "echo right >.env")
	w.declare(settings)
	w.settles("a", task.Done)

	w.Sh("shop", "echo a new dependency >file; git commit -qam upgrade")
	ann.does("b", "touch b")
	if b := w.settles("b", task.Done); b.Flaky {
		t.Errorf("it ended as %+v", b)
	}
}

func TestATaskThatIsTakenOutInMidCheckDoesNotLand(t *testing.T) {
	for name, cancel := range map[string]func(*world) error{
		"moved":   func(w *world) error { return w.move(human, "first", "tasks/inbox") },
		"deleted": func(w *world) error { return w.score.Remove(human, "landing/checking/first.json") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, land{"check": counted})
			ann := w.worker("ann")
			letGo := ann.holdQueue()
			ann.does("next", "touch next")
			w.must(cancel(w))
			letGo()
			w.settles("next", task.Done)
			w.has("rt/landed", "file next")
			w.has("rt/task/first", "file first")
		})
	}
}

func TestADeletedTaskGoesOnWhenThatIsUndone(t *testing.T) {
	w := newWorld(t, land{"check": counted})
	ann := w.worker("ann")
	letGo := ann.holdQueue()
	ann.claim("held")
	ann.sh("touch before")
	for _, path := range []string{"landing/checking/first.json", "tasks/active/held.json"} {
		w.must(w.score.Remove(human, path))
		_, err := w.score.Undo(human, 0)
		w.must(err)
	}
	w.settles("held", task.Active)
	ann.sh("touch after")
	ann.finish("held")
	letGo()
	w.settles("first", task.Done)
	w.settles("held", task.Done)
	w.has("rt/landed", "after before file first")
}

func TestWhatIsRemovedBeforeItsTurnHoldsNothingUp(t *testing.T) {
	w := newWorld(t, land{"check": counted})
	ann, bob := w.worker("ann"), w.worker("bob")
	letGo := ann.holdQueue()
	bob.does("pruned", "touch pruned")
	pruned, _, _ := task.Get(w.score, "pruned")
	bob.does("unbranched", "touch unbranched")
	ann.does("moved-on", "touch moved-on")
	bob.claim("unsaved")
	w.Sh("shop", fmt.Sprintf(`rm -rf ../shop.worktrees/bob; git worktree prune; git branch -qD rt/task/pruned rt/task/unbranched
		rm -f .git/objects/%s/%s
		git branch -f rt/task/moved-on $(git commit-tree -p rt/task/moved-on -m later main^{tree})`, pruned.Commit[:2], pruned.Commit[2:]))
	bob.finish("unsaved")
	w.contains(w.settles("unsaved", task.Pending).Returned.Text, "worktree was removed")
	letGo()
	w.settles("moved-on", task.Done)
	w.contains(w.settles("pruned", task.Pending).Returned.Text, "no longer in the repository")
	w.has("rt/landed", "file first moved-on unbranched")
	w.is("git log -1 --format=%s rt/task/moved-on", "later")
}

func TestACheckThatHangsFloodsOrLeavesADaemon(t *testing.T) {
	w := newWorld(t, land{"timeout": "1s", "setup": "touch by-setup; echo $RAGTIME_PORT >>~/setups", "check": `
		test -e by-setup; test ! -e litter; test "$RAGTIME_PORT" = "$(cat ~/setups)"; mkdir litter; touch litter/x; grep -q one file; echo x >file
		if [ -e hang ]; then sleep 600; fi
		if [ -e flood ]; then yes | head -c 6000000; echo the end; exit 1; fi
		sleep 600 & echo $! >>~/daemons`})
	ann := w.worker("ann")
	ann.does("hang", "touch hang")
	w.contains(w.settles("hang", task.Pending).Returned.Text, "timeout")
	w.declare(land{"check": "if [ -e flood ]; then yes | head -c 6000000; echo the end; exit 1; fi; test ! -e litter; grep -q one file"})
	ann.does("flood", "touch flood")
	if text := w.settles("flood", task.Pending).Returned.Text; !strings.Contains(text, "the end") || len(text) > 1000 {
		t.Errorf("it came back with %d bytes: %.100q", len(text), text)
	}
	w.is("test -s ~/daemons; for pid in $(cat ~/daemons); do ps -o stat= -p $pid | grep -v Z || :; done", "")
}

func TestAFailingSetupOrAMissingTargetCostsNoTry(t *testing.T) {
	w := newWorld(t, land{"branch": "next", "check": "true", "setup": "echo no network; test -e ~/network"})
	w.Sh("shop", "git branch next")
	ann := w.worker("ann")
	ann.does("a", "touch a")
	w.delayed("a", "setup failed")
	w.Sh("shop", "git branch -m next other; touch ~/network")
	w.declare(land{"branch": "next", "check": "true"})
	w.delayed("a", "there is no branch next")
	w.declare(land{"branch": "other"})
	w.settles("a", task.Done)
	w.has("other", "a file")
}
