package team

import (
	"os"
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
	equal(t, "directory", running(r)["w"].Cwd, r.Dir+".worktrees/w")
	r.Run("sh", "kill", "w")
	r.Run("up")
	equal(t, "setups", r.Sh("cat ~/setups"), "run\nrun")
	equal(t, "what git sees", r.Sh("git status --porcelain -uall"), "?? .ragtime/team.yaml\n?? lockfile")
}

func TestDownNeverDeletesWork(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Sh("git config status.showUntrackedFiles no")
	team(r, "agents: [{name: w, count: 6, run: cat, worktree: true, setup: mkdir deps && touch deps/lib}]")
	r.Run("up")
	r.Sh(`cd ../shop.worktrees; echo work >w-1/f; echo work >w-2/findings.log; (cd w-3; rt sh new --name visitor -- cat)
		for w in w-4 w-5; do (cd $w; echo work >$w; git add .; git commit -qm work); done
		cd ../shop; git merge -q --squash rt/w-5; git commit -qm squashed`)
	contains(t, r.Run("down"), `kept ../shop.worktrees/w-1: it has uncommitted work (f)
kept ../shop.worktrees/w-2: it has ignored files that setup did not make (findings.log)
kept ../shop.worktrees/w-3: the pane visitor is still open in it
kept ../shop.worktrees/w-4: it has 1 unmerged commit (branch rt/w-4)
removed ../shop.worktrees/w-5: all its work is merged
removed ../shop.worktrees/w-6: all its work is merged`)
	equal(t, "worktrees", r.Sh("echo $(ls -A ../shop.worktrees)"), "w-1 w-2 w-3 w-4")
	equal(t, "branches of the rest", r.Sh("git branch --list rt/w-5 rt/w-6"), "")

	// The next day finds the work where it was, also on a branch whose folder was deleted by hand.
	rig.Check(t, os.RemoveAll(r.Dir+".worktrees/w-4"))
	contains(t, r.Run("up"), "w-4: goes on from the unmerged work on branch rt/w-4")
	equal(t, "the work", r.Sh("cd ../shop.worktrees; cat w-1/f w-2/findings.log w-4/w-4"), "work\nwork\nwork")
	equal(t, "a worktree with no commits of its own", r.Sh("git rev-parse rt/w-2"), r.Sh("git rev-parse main"))
}

func TestASetupAddedLaterDoesNotAdoptAnAgentsFiles(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	team(r, "agents: [{name: w, run: cat, worktree: true}]")
	r.Run("up")
	r.Write("../shop.worktrees/w/é findings.log", "work")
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
	equal(t, "the task's branch", tasks(r)["a"].Branch, "rt/task/a")
	unnamed := r.Run("sh", "new", "--worktree", "--", "cat")
	equal(t, "directory", running(r)[unnamed].Cwd, r.Dir+".worktrees/work-1")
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

func TestACrashDuringACheckoutLeavesNoHalfWorktree(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Sh(`for i in 1 2 3; do echo $i >$i.dat; done; echo '2.dat filter=held' >.gitattributes; git add .; git commit -qm files
		git config filter.held.smudge 'if mkdir ~/first 2>/dev/null; then cat ~/gate; fi; cat'; mkfifo ~/gate`)
	team(r, "agents: [{name: w, run: cat *.dat -, worktree: true}]")
	up := r.Command("rt", "up")
	rig.Check(t, up.Start())
	rig.Eventually(t, "the checkout", func() bool { return r.TrySh("test -d ~/first").Code == 0 })
	r.Crash()
	_ = up.Wait() // it fails with the server

	r.Run("up")
	r.Sh(": >~/gate") // the first git, which outlived the server, goes on only now
	r.Run("sh", "wait", "w", "--text", `1\s+2\s+3`)
	equal(t, "what git sees", r.Sh("git -C ../shop.worktrees/w status --short; git worktree list | grep -c ."), "2")
	contains(t, r.Run("down"), "all its work is merged")
}
