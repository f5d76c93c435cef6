package work_test

import (
	"context"
	"testing"
	"time"

	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/rules/jobs"
)

// In each case the user acts while the check of a task that adds `first` is running.
func TestTheUsersCheckoutIsNeverHarmed(t *testing.T) {
	for name, c := range map[string]struct {
		during       string
		waits, clear string // what the queue says is in the way, and what clears it
		then, prints string
	}{
		"edits, index and stash": {
			during: "echo s >file; git stash -q; echo staged >new; git add new; echo edit >file; echo loose >loose",
			then:   "git status --porcelain; git stash list | wc -l; cat file; ls first", prints: "M file A new ?? loose 1 edit first",
		},
		"an ignored file": {
			during: "echo first >.git/info/exclude; echo secret >first",
			waits:  "your own first in", clear: "mv first ~/kept",
			then: "cat ~/kept", prints: "secret",
		},
		"a file that was meant to be added": {
			during: "mkdir first; touch first/mine; git add -N first; rm -r first",
			waits:  "your own first in", clear: "git rm -q --cached first/mine",
			then: "git status --porcelain; ls", prints: "file first",
		},
		"autostash": {
			during: "git config merge.autoStash true; echo mine >first; git add first",
			waits:  "your own first in", clear: "test $(cat first) = mine; git rm -qf first",
			then: "git stash list", prints: "",
		},
		"merge options": {
			during: "git config branch.main.mergeOptions '--squash -s ours'",
			then:   "git status --porcelain; ls", prints: "file first",
		},
		"another branch": {
			during: "git switch -qc other",
			then:   "git log --format=%s other; ls", prints: "one file",
		},
		"another worktree": {
			during: "git switch -qc other; git worktree add -q ../elsewhere main",
			then:   "git -C ../elsewhere status --porcelain; ls ../elsewhere", prints: "file first",
		},
		"a rebase": {
			during: "GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi HEAD 2>/dev/null",
			waits:  "being rebased", clear: "git rebase --abort",
			then: "ls", prints: "file first",
		},
		"a patch that does not apply": {
			during: "git switch -qc side; touch half; git add half; git commit -qm half; echo side >file; git commit -qam side; git switch -q main\n" +
				"echo mine >file; git commit -qam mine; git format-patch --stdout main..side | git am || :",
			waits: "am is under way", clear: "git am --abort",
			then: "git log --format=%s", prints: "Do first mine one",
		},
		"a dead git's lock": {
			during: "touch .git/index.lock",
			waits:  "index.lock", clear: "rm .git/index.lock",
		},
		"a commit": {
			during: "touch mine; git add mine; git commit -qm mine",
			then:   "git log --format=%s; tail -1 ~/checks | grep -c $(git rev-parse main)", prints: "Do first mine dropped one 1",
		},
		"a reset": {
			during: "git reset -q --hard HEAD~",
			then:   "git log --format=%s; ls", prints: "Do first one file first",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, land{"branch": "main", "check": counted})
			if name == "a commit" || name == "a reset" {
				w.Sh("shop", "touch dropped; git add .; git commit -qm dropped")
			}
			letGo := w.worker("ann").holdQueue()
			w.Sh("shop", c.during)
			letGo()
			if c.waits != "" {
				w.delayed("first", c.waits)
				w.isTold(c.waits)
				w.Sh("shop", c.clear)
			}
			landed := w.settles("first", task.Done).Landed
			w.is("git rev-parse main", landed)
			w.is(c.then, c.prints)
		})
	}
}

func TestAFileThatTheUserHasDeletedDoesNotComeBack(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann := w.worker("ann")
	w.Sh("shop", "mv file renamed")
	ann.does("a", "echo two >file")
	w.delayed("a", "file, which you have deleted")
	w.is("ls", "renamed")
	w.Sh("shop", "mv renamed file; git sparse-checkout set --no-cone /other")
	w.settles("a", task.Done)
	w.is("git show main:file", "two")
}

func TestABatchThatIsPrunedWhileItWaitsIsMergedAgain(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.Sh("shop", "echo mine >a")
	w.worker("ann").does("a", "touch a")
	w.delayed("a", "your own a")
	w.Sh("shop", "git prune --expire=now; rm a")
	w.settles("a", task.Done)
	w.has("main", "a file")
}

func TestATargetThatWaitsHoldsUpNoOther(t *testing.T) {
	w := newWorld(t, land{"check": counted})
	ann := w.worker("ann")
	w.Sh("shop", "echo mine >blocked")
	ann.sh("touch blocked")
	_, err := w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "ann"})
	w.must(err)
	w.delayed("land-ann", "blocked")

	w.worker("bob").does("free", "touch free")
	w.settles("free", task.Done)
	w.has("rt/landed", "file free")

	w.Sh("shop", "rm blocked")
	w.settles("land-ann", task.Done)
	w.has("main", "blocked file")
	if checks := w.checks(); len(checks) != 2 {
		t.Errorf("two tasks took the checks %v", checks)
	}
}

func TestTheQueueWaitsForARepositoryThatGitCannotRead(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "check": counted})
	letGo := w.worker("ann").holdQueue()
	w.Sh("shop", "cp .git/config ~/config; echo '[half typed' >>.git/config")
	letGo()
	w.delayed("first", "bad config")

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	waited, err := w.landing.Jobs.Run(ctx, jobs.Spec{Command: []string{"rt:land-wait"}, Timeout: 300 * time.Millisecond, Data: land{"n": 1, "project": w.project.Root, "via": "local"}})
	if w.must(err); waited.Outcome != jobs.TimedOut {
		t.Errorf("a wait for it ended as %+v", waited)
	}

	w.Sh(".", "mv config shop/.git/config")
	w.settles("first", task.Done)
}
