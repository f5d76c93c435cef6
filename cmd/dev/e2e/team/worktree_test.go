package team

import (
	"os"
	"path/filepath"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestSetupRunsOnceBeforeTheAgentAndItsFailureIsShown(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	team(r, `agents:
  - {name: lead, run: cat}
  - name: w
    worktree: true
    setup: |
      echo run >>"$HOME/setups"
      cat "$RAGTIME_PROJECT/lockfile"
      mkdir deps; echo installed >deps/lib
    run: cat deps/lib -
`)
	r.Fails(1, `(?s)w did not start: setup failed \(exit status 1\).*lockfile: No such file`, "up")
	equal(t, "sessions", names(r), "lead")

	r.Write("lockfile", "")
	contains(t, r.Run("up"), "w started on branch rt/w")
	r.Run("sh", "wait", "w", "--text", "installed")
	equal(t, "directory", running(r)["w"].Cwd, filepath.Join(r.Dir, ".ragtime/worktrees/w"))
	r.Run("sh", "kill", "w")
	r.Run("up")
	equal(t, "setups", r.Sh("cat ~/setups"), "run\nrun")
	equal(t, "what git sees", r.Sh("git status --porcelain -uall"), "?? .ragtime/team.yaml\n?? lockfile")
}

func TestDownNeverDeletesWork(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Sh("git config status.showUntrackedFiles no")
	team(r, "agents: [{name: w, count: 13, run: cat, worktree: true, setup: mkdir deps && touch deps/lib}]")
	r.Run("up")
	const commit = "echo work >f; git add f; git commit -qm work"
	kept := map[string][2]string{
		"w-1":  {"echo work >f", "it has uncommitted work (f)"},
		"w-2":  {"echo work >>.gitignore", "it has uncommitted work (.gitignore)"},
		"w-3":  {commit + " -m 3", "it has 1 unmerged commit (branch rt/w-3)"},
		"w-4":  {"git checkout -q --detach; " + commit + " -m 4", "it has 1 unmerged commit"},
		"w-5":  {"echo work >findings.log", "it has ignored files that setup did not make (findings.log)"},
		"w-9":  {"echo work >deps/lib", "it has ignored files that changed after setup (deps/lib)"},
		"w-10": {"echo work >deps/notes", "it has ignored files that changed after setup (deps)"},
		"w-11": {"git update-index --assume-unchanged .gitignore; echo work >>.gitignore", "it has a file whose changes git is told to overlook (.gitignore)"},
		"w-12": {"git update-index --skip-worktree .gitignore; echo work >>.gitignore", "it has a file whose changes git is told to overlook (.gitignore)"},
		"w-13": {"git checkout -q --detach; " + commit + " -m 13; git checkout -q -", "it has a commit that is on no branch"},
		"w-6":  {"rt sh new --name visitor -- cat", "visitor is in it"},
	}
	for name, work := range kept {
		r.Sh("cd .ragtime/worktrees/" + name + "; " + work[0])
	}
	r.Sh("(cd .ragtime/worktrees/w-7; " + commit + "); git merge -q rt/w-7")
	report := r.Run("down")
	for name, work := range kept {
		contains(t, report, "kept .ragtime/worktrees/"+name+": "+work[1])
	}
	equal(t, "worktrees", r.Sh("echo $(ls .ragtime/worktrees | cut -c3- | sort -n)"), "1 2 3 4 5 6 9 10 11 12 13")
	equal(t, "branches of the rest", r.Sh("git branch --list rt/w-7 rt/w-8"), "")

	// The next day finds the work where it was, also on a branch whose folder was deleted by hand.
	rig.Check(t, os.RemoveAll(filepath.Join(r.Dir, ".ragtime/worktrees/w-3")))
	r.Run("up")
	equal(t, "the work", r.Sh("cd .ragtime/worktrees; cat w-1/f w-3/f w-5/findings.log"), "work\nwork\nwork")
	equal(t, "w-3's commit", r.Sh("git log -1 --format=%b rt/w-3"), "3\n")
	equal(t, "a worktree with no commits of its own", r.Sh("git rev-parse rt/w-5"), r.Sh("git rev-parse main"))
}

func TestLookingAtABranchDoesNotCountAsMergingIt(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	team(r, "agents: [{name: w, count: 2, run: cat, worktree: true}]")
	r.Run("up")
	r.Sh("git -C .ragtime/worktrees/w-1 commit -q --allow-empty -m work; git checkout -q --detach rt/w-1")
	contains(t, r.Run("down"), "kept .ragtime/worktrees/w-1: it has 1 unmerged commit (branch rt/w-1)\nremoved .ragtime/worktrees/w-2")
}

func TestASetupAddedLaterDoesNotAdoptAnAgentsFiles(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	team(r, "agents: [{name: w, run: cat, worktree: true}]")
	r.Run("up")
	r.Write(".ragtime/worktrees/w/é findings.log", "work")
	r.Run("down")
	team(r, "agents: [{name: w, run: cat, worktree: true, setup: touch setup.log}]")
	r.Run("up")
	contains(t, r.Run("down"), "ignored files that setup did not make (é findings.log)")
}

func TestOnePaneCanHaveAWorktree(t *testing.T) {
	t.Parallel()
	outside := rig.Mounted(t)
	outside.Fails(1, "in no project", "sh", "new", "--worktree", "--", "cat")
	r := repository(outside, "shop")
	r.Fails(1, "no-such-program", "sh", "new", "--worktree", "--", "no-such-program")
	equal(t, "branches after a failed start", r.Sh("git branch --list 'rt/*'"), "")

	add(r, "a")
	r.Run("sh", "new", "--worktree", "--name", "solo", "--", "sh", "-c", puppetLoop)
	(&puppet{Rig: r, name: "solo"}).does("rt task next; mv tasks/active/a.json tasks/done/")
	equal(t, "the task's branch", tasks(r)["a"].Branch, "rt/solo")
	unnamed := r.Run("sh", "new", "--worktree", "--", "cat")
	equal(t, "directory", running(r)[unnamed].Cwd, filepath.Join(r.Dir, ".ragtime/worktrees/work-1"))
}

func TestAProjectInsideARepositoryIsItselfInItsWorktrees(t *testing.T) {
	t.Parallel()
	api := *repository(rig.New(t), "mono")
	api.Dir += "/api"
	team(&api, "agents: [{name: w, worktree: true, run: rt task next --wait; cat}]")
	api.Run("up")
	add(&api, "a")
	equal(t, "project", awaitTask(&api, "a", "active").Project, api.Dir)
	contains(t, api.Run("down"), "w stopped\nremoved")
}
