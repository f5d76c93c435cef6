package work_test

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/home"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

func TestATaskLandsAsOneCommitOnTheDefaultTarget(t *testing.T) {
	w := newWorld(t, nil)
	w.setup = "echo made >by-setup; echo port >>file"
	ann := w.worker("ann")
	ann.claim("a")
	w.contains(ann.sh("git branch --show-current"), "rt/task/a")
	ann.sh("echo 1 >committed; git add committed; git commit -qm wip; echo 2 >new; head -c 20000000 /dev/zero >binary")
	w.must(w.score.WriteFile(ann.actor, "tasks/done/a.json", []byte(`{"title": "Add\nthings\u0007", "notes": "Mind them."}`)))
	a := w.settles("a", task.Done)
	w.is("git log --format=%B rt/landed", "Add things Mind them. wip Ragtime-Task: a one")
	w.is("git rev-parse rt/landed", a.Landed)
	w.has("rt/landed", "binary committed file new")
	w.is("git show rt/landed:file; git log --format=%s main; git branch --list rt/task/*", "one one")
	if *a.Diffstat != (git.Diffstat{Files: 3, Added: 2}) || a.LandedOn != "rt/landed" || a.Commit == "" {
		t.Errorf("the task is %+v, %+v", a, a.Diffstat)
	}
	last, err := w.score.History(score.HistoryQuery{Key: score.Key{Table: task.Table, ID: "a"}, Limit: 1})
	w.must(err)
	_, err = w.score.Undo(human, last[0].ID)
	w.refused(err, "git revert")
	_, err = w.score.Undo(ann.actor, 0)
	w.refused(err, "built on")

	ann.claim("idle")
	w.contains(ann.sh("cat by-setup file new"), "made\none\nport\n2")
	ann.finish("idle")
	if idle, _, _ := task.Get(w.score, "idle"); idle.State != task.Done || idle.Why() != "changed nothing" {
		t.Errorf("when its mv returned, a task with no change was %+v", idle)
	}
}

func TestOneTasksWorkIsNeverMixedWithAnothers(t *testing.T) {
	w := newWorld(t, land{"review": true})
	ann := w.worker("ann")
	ann.sh("echo mine >before")
	ann.does("a", "test ! -e before; touch a; echo deps >.gitignore; mkdir deps; touch deps/x")
	ann.sh("echo late >after")
	ann.does("b", "test ! -e a; test ! -e after; test -e deps/x; touch b")
	ann.sh("echo late >>b")
	ann.does("c", "touch c")
	w.isTold("ann had edits outside any task. They are kept on rt/ann")
	w.isTold("They are kept on rt/kept/ann-")
	w.has("rt/ann", "after before file")
	w.is("git show $(git branch --list 'rt/kept/*'):b", "late")
	w.has("rt/task/a", ".gitignore a file")
	w.has("rt/task/b", "b file")

	w.must(w.move(human, "b", "tasks/done"))
	w.settles("b", task.Done)
	w.is("git show rt/landed:b", "")

	notes, err := w.landing.Park(t.Context(), w.project, ann.tree)
	if got := ann.sh("git branch --show-current; ls"); err != nil || notes != nil || got != "rt/ann\nafter\nbefore\ndeps\nfile" {
		t.Errorf("parked, it has %q; %q, %v", got, notes, err)
	}
}

func TestWhoeverTakesATaskNextGoesOnFromItsWork(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann, bob := w.worker("ann"), w.worker("bob")
	ann.claim("a")
	ann.sh("touch half")
	w.Sh("shop", "for i in $(seq 50); do git commit -q --allow-empty -m $i; done; touch newer; git add .; git commit -qm newer")
	ann.dies()
	bob.claim("a")
	w.contains(w.brief("bob", "a"), "An earlier try's work, in 1 file, is in your worktree")
	bob.sh("test -e half; test -e newer; touch more")
	w.must(w.move(bob.actor, "a", "tasks/blocked"))
	w.has("rt/task/a", "file half more newer")
	bob.sh("touch rest") // the human has answered in its pane
	bob.finish("a")
	w.settles("a", task.Done)
	w.is("git show --format=%s --name-only main; ls", "Do a half more rest file half more newer rest")
}

func TestAConflictGoesBackMarkedAndMarkersNeverLand(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann, bob := w.worker("ann"), w.worker("bob")
	bob.claim("b")
	ann.does("a", "echo ann >file; printf 'License\\n=======\\n' >readme")
	w.settles("a", task.Done)
	bob.sh("echo bob >file")
	bob.finish("b")
	if b := w.settles("b", task.Pending); *b.Returned != (task.Returned{Reason: "conflict", Text: "file"}) || b.KeptFor != "bob" {
		t.Fatalf("it came back as %+v, %+v", b, b.Returned)
	}
	bob.does("b", "grep -q '^<<<<<<<' file; grep -q ann file; test -e readme")
	w.contains(w.settles("b", task.Pending).Returned.Text, "conflict markers in file")
	bob.does("b", "echo both >file")
	if b := w.settles("b", task.Done); b.Returned != nil || b.Diffstat.Files != 1 {
		t.Errorf("it ended as %+v", b)
	}
	w.is("cat file; git log --format=%s", "both Do b Do a one")
}

func TestAConflictThatGitDoesNotShowNeverLandsUnsettled(t *testing.T) {
	const lfs = "git lfs install --skip-repo; git lfs track '*.x'"
	for name, c := range map[string]struct {
		prepare, write, first string // write makes a.x of $text
		marked, problem       string
	}{
		"binary":  {write: `printf '%s\n\0' $text >a.x`},
		"link":    {write: `echo $text >$text; ln -sf $text a.x`},
		"LFS":     {prepare: lfs, write: "echo $text >a.x"},
		"removed": {write: "echo $text >a.x", first: "rm a.x"},
		"no diff": {prepare: "echo 'a.x -diff' >.gitattributes", write: "echo $text >a.x", marked: "a.x", problem: "conflict markers in a.x"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.prepare == lfs {
				need.Programs(t, "git-lfs")
			}
			w := newWorld(t, land{"branch": "main", "check": "! grep -s git-lfs a.x"})
			w.Sh("shop", cmp.Or(c.prepare, ":")+"; text=old; "+c.write+"; git add .; git commit -qm old")
			ann, bob := w.worker("ann"), w.worker("bob")
			bob.claim("b")
			ann.does("a", cmp.Or(c.first, "text=ann; "+c.write))
			w.settles("a", task.Done)
			bob.sh("text=bob; " + c.write)
			bob.finish("b")
			w.contains(w.settles("b", task.Pending).Returned.Text, "a.x")

			marked := cmp.Or(c.marked, "a.rt-conflict.x")
			bob.claim("b")
			w.contains(w.brief("bob", "b"), "leave no markers: "+marked)
			bob.sh("grep -q bob " + marked + "; test ! -e a.x || grep -q ann a.x")
			bob.finish("b")
			w.contains(w.settles("b", task.Pending).Returned.Text, cmp.Or(c.problem, "not settled: move "+marked))

			bob.does("b", "if [ -e a.rt-conflict.x ]; then mv a.rt-conflict.x a.x; else echo bob >a.x; fi")
			w.settles("b", task.Done)
			w.is(`tr -d '\0' <a.x; git status --porcelain; ls *.x`, "bob a.x")
		})
	}
}

func TestOnlyTheTasksOwnChangesLandWhateverItsAgentDoesWithGit(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	ann := w.worker("ann")
	ann.does("a", "touch a")
	w.settles("a", task.Done)

	ann.does("own-branch", "git switch -qc feature; touch b; git add b; git commit -qm b; touch c")
	w.settles("own-branch", task.Done)
	ann.does("went-back", "git reset -q --hard HEAD~2; touch d")
	w.settles("went-back", task.Done)
	ann.claim("merged")
	w.Sh("shop", "echo two >file; git commit -qam two; (cd ../shop.worktrees/ann; git merge -q main; touch e); echo three >file; git commit -qam three")
	ann.finish("merged")
	w.settles("merged", task.Done)
	w.is("ls; cat file", "a b c d e file three")

	ann.does("switched", "git switch -q rt/ann; touch f")
	w.contains(w.settles("switched", task.Pending).Returned.Text, "switched away")
	w.is("git ls-tree --name-only $(git branch --list 'rt/kept/*')", "f file")

	ann.claim("rebase")
	w.Sh("shop", "echo four >file; git commit -qam four")
	ann.sh("echo ann >file; git commit -qam ann; touch g; git add g; git commit -qm g; ! git rebase -q main")
	ann.finish("rebase")
	w.contains(w.settles("rebase", task.Pending).Returned.Text, "half done")
	ann.does("rebase", "test -e g; git status | grep -q 'On branch rt/task/rebase'; echo settled >file")
	w.settles("rebase", task.Done)
	w.is("ls; cat file", "a b c d e file g settled")
}

func TestWorkThatNoCommitCanCarryIsNeverNoChange(t *testing.T) {
	w := newWorld(t, nil)
	w.Sh("shop", "git clone -q . ../part; git submodule -q add ../part lib; git commit -qm lib")
	ann := w.worker("ann")
	for what, script := range map[string][2]string{
		"edits in the submodule lib":  {"echo x >lib/file", "grep -q x lib/file; git -C lib checkout -q file"},
		"the nested repository inner": {"git clone -q ~/part inner", "rm -rf inner/.git"},
	} {
		ann.does(what, script[0])
		w.contains(w.settles(what, task.Pending).Returned.Text, what)
		w.refused(w.move(ann.actor, "other", "tasks/active"), what)
		ann.does(what, script[1])
		w.settles(what, task.Done)
	}
	w.has("rt/landed", ".gitmodules file inner/file lib")
}

func TestAnyIdAnyIdentityAndNoHook(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "check": "true"})
	w.Sh("shop", `: >~/.gitconfig; git config user.useConfigOnly true; git config core.hooksPath .husky`)
	ann := w.worker("ann")
	for _, id := range []string{"a..b c~.lock", "-f"} {
		ann.does(id, `mkdir -p .husky; echo $$ >>log; for hook in post-checkout post-merge reference-transaction post-index-change; do
			printf '#!/bin/sh\ntouch ~/ran\n' >.husky/$hook; chmod +x .husky/$hook; done`)
		w.settles(id, task.Done)
	}
	w.is("git log -2 --format=%an; test ! -e ~/ran", "Ragtime Ragtime")
}

func TestAnIdUsedAgainBringsNoDiscardedWorkBack(t *testing.T) {
	w := newWorld(t, nil)
	ann := w.worker("ann")
	ann.claim("a")
	ann.sh("touch old")
	w.must(w.score.Remove(human, "tasks/active/a.json"))
	ann.does("a", "test ! -e old; touch new")
	w.settles("a", task.Done)
	w.has("rt/landed", "file new")
	w.isTold("had the work of an earlier task")
	w.is("git ls-tree --name-only $(git branch --list 'rt/kept/a-*')", "file old")
}

func TestATaskDoesNotTakeTheBranchOfAnotherHomes(t *testing.T) {
	w := newWorld(t, nil)
	other, err := worktree.Open(t.Context(), home.Home(t.TempDir()), w.Dir+"/shop", w.Env)
	w.must(err)
	theirs := w.Sh("shop", "git commit-tree -p main -m Theirs main^{tree}")
	w.must(other.ClaimBranch(t.Context(), work.BranchOf("a"), theirs))
	ann := w.worker("ann")
	w.must(w.move(human, "a", "tasks/pending"))
	if w.move(ann.actor, "a", "tasks/active") == nil {
		w.settles("a", task.Blocked)
	}
	w.isTold("is that of a task in the home")
	w.is("git rev-parse rt/task/a", theirs)
}

func TestASlowClaimIsUndone(t *testing.T) {
	w := newWorld(t, nil)
	ann := w.worker("ann")
	w.must(w.move(human, "a", "tasks/pending"))
	w.Sh("shop", `echo 'slow filter=slow' >.gitattributes; touch slow; git add .; git commit -qm slow
		git config filter.slow.smudge 'while [ -e ~/hold ]; do sleep 0.02; done; cat'; touch ~/hold`)
	onMount := ann.actor
	onMount.Process = 1
	if err := w.move(onMount, "a", "tasks/active"); !errors.Is(err, score.Busy) {
		t.Fatalf("the claim gave %v", err)
	}
	w.Sh(".", "rm hold")
	w.settles("a", task.Pending)

	ann.does("a", "touch a")
	w.settles("a", task.Done)
}

func TestABranchThatTheUserHasCheckedOutIsLeftAlone(t *testing.T) {
	w := newWorld(t, nil)
	ann := w.worker("ann")
	ann.claim("a")
	ann.sh("touch half")
	w.must(w.move(ann.actor, "a", "tasks/failed"))
	w.Sh("shop", "git switch -q "+work.BranchOf("a")+"; touch mended; git add .; git commit -qm mended")
	w.refused(w.move(ann.actor, "a", "tasks/active"), "is checked out in")
	w.settles("a", "blocked")
	w.must(w.move(human, "a", "tasks/done"))
	w.settles("a", task.Done)
	w.has("rt/landed", "file half mended")
	w.is("git branch --show-current; git status --porcelain", "rt/task/a")
}

func TestABriefSaysWhenANeedsWorkIsElsewhere(t *testing.T) {
	w := newWorld(t, nil)
	ann, lead := w.worker("ann"), w.session("lead", "")
	w.must(errors.Join(w.move(lead, "plain", "tasks/active"), w.move(lead, "plain", "tasks/done")))
	ann.does("landed", "touch a")
	w.settles("landed", task.Done)
	for who, want := range map[string]string{"lead": "on the branch rt/landed", "ann": "done outside a worktree"} {
		w.must(w.score.WriteFile(human, "tasks/active/"+who+".json", []byte(`{"needs": ["plain", "landed"], "owner": "`+who+`"}`)))
		w.settles(who, task.Active)
		w.contains(w.brief(who, who), want)
	}
}

func TestTwoTasksNeverShareABranchOnADiskThatFoldsCase(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.Sh("shop", "git config core.ignorecase true")
	w.worker("ann").claim("Api")
	w.refused(w.move(w.worker("bob").actor, "api", "tasks/active"), "takes its branch rt/task/api for rt/task/Api")
}

func TestALockThatAKilledGitHasLeftCostsNoTry(t *testing.T) {
	w := newWorld(t, land{"branch": "main"})
	w.setup = "echo secret >token"
	ann := w.worker("ann")
	ann.does("a", `touch own; git add -A; git commit -qm All; touch "$(git rev-parse --git-path index.lock)"`)
	w.settles("a", task.Done)
	w.has("main", "file own")
	ann.sh(`rm "$(git rev-parse --git-path index.lock)"`)
	ann.does("b", "touch next")
	w.settles("b", task.Done)
	w.has("main", "file next own")
}

func TestWhatABranchGainsAfterItsTaskIsHandedInIsNamed(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "review": true})
	w.worker("ann").does("a", "touch own")
	w.settles("a", task.Review)
	w.Sh("shop", "git switch -q rt/task/a; touch late; git add late; git commit -qm Late; git switch -q main")
	shown := w.shows("a", "own")
	w.contains(strings.Join(shown.Held, "; "), "rt/task/a has moved")
	_, err := w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "a"})
	w.refused(err, "rt/task/a has moved")
	_, err = w.landing.Land(t.Context(), w.user(), work.LandRequest{Name: "a", Shown: &shown})
	w.must(err)
	w.settles("a", task.Done)
	w.isTold("rt/task/a was changed")
	w.has("main", "file own")
	w.has("rt/task/a", "file late own")
}

func TestASubmoduleThatOneTaskAddsIsNotInTheNextOnesWay(t *testing.T) {
	w := newWorld(t, land{"branch": "main", "review": true})
	ann := w.worker("ann")
	ann.does("a", "git clone -q ~/shop ~/part; git submodule -q add ~/part lib; cd lib; echo built >>$(git rev-parse --git-path info/exclude); touch built")
	w.settles("a", task.Review)
	ann.does("b", "test ! -e lib; touch own")
	w.settles("b", task.Review)
	w.shows("a", ".gitmodules lib")
	w.shows("b", "own")
	w.lands("a")
	ann.does("c", "test -e lib/file; test -e lib/built; touch more")
	w.settles("c", task.Review)
	w.Sh("shop", "git rm -q lib; mkdir lib; echo copied >lib/file; git add .; git commit -qm 'Copy lib in'")
	ann.does("d", "grep -q copied lib/file; test ! -e lib/.git; touch last")
	w.settles("d", task.Review)
	w.shows("d", "last")
}

func TestASubmoduleOnAnotherDiskLosesNoIgnoredFile(t *testing.T) {
	disk, err := os.MkdirTemp("/dev/shm", "rt")
	if err != nil {
		need.Missing(t, "a second disk at /dev/shm")
	}
	t.Cleanup(func() { os.RemoveAll(disk) })
	w := newWorld(t, land{"branch": "main", "review": true})
	w.Sh(".", "ln -s "+disk+" shop.worktrees")
	ann := w.worker("ann")
	ann.does("a", "git clone -q ~/shop ~/part; git submodule -q add ~/part lib; cd lib; echo .env >>$(git rev-parse --git-path info/exclude); touch .env")
	w.settles("a", task.Review)
	ann.does("b", "touch own")
	w.settles("b", task.Review)
	w.lands("a")
	ann.does("c", "test -e lib/.env; touch more")
	w.settles("c", task.Review)
	w.shows("c", "more")
}
