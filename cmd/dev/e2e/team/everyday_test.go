package team

import (
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestDiffHasColourOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	prompt(r, "tax", "Add tax", "echo fifth >tax")
	contains(t, r.Run("diff", "tax"), "@@\n+fifth")
	user := r.Terminal(80, 24, "rt diff tax; NO_COLOR=1 rt diff tax --stat; cat")
	user.Wait("1 file changed")
	screen := user.Tmux("capture-pane", "-pe")
	contains(t, screen, "\x1b[32m+fifth")
	contains(t, screen, "tax | 1 +\n")
}

func TestNothingLandsUnsignedAndTheChecksLogIsFollowed(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	r.Sh(`mkfifo ~/said; git config commit.gpgsign true; git config gpg.program ~/sign`)
	r.Write("../sign", `#!/bin/sh
		test -e ~/unlocked || { echo 'the key is locked' >&2; exit 2; }
		cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo sealed`)
	team(r, "land: {branch: main, check: cat ~/said}")
	prompt(r, "tax", "Add tax", "echo fifth >tax")
	r.Run("land", "tax", "--no-wait")
	awaitOutput(r, "commit.gpgsign is on, but signing failed", "rt needs")
	equal(t, "commits", r.Sh("git log --format=%s"), "start")

	r.Sh("touch ~/unlocked; rt land tax --no-wait")
	awaitOutput(r, "output.log", "rt task show land-tax --json")
	user := r.Terminal(80, 24, "rt")
	user.Wait("TASKS")
	user.Keys("C-b", "C")
	user.Wait("The check has printed nothing")
	check := r.Terminal(80, 24, "cat >~/said")
	check.Type("3 tests passed\r")
	user.Wait("3 tests passed")
	check.Keys("C-d")
	awaitOutput(r, "gpgsig sealed", "git cat-file commit main")
}

func TestDiscardedWorkExpiresByItself(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	prompt(r, "tax", "Add tax", "echo fifth >tax")
	r.Run("discard", "tax")
	r.Run("stop")
	r.Run("start")
	contains(t, r.Sh("git for-each-ref refs/rt"), "refs/rt/discarded/tax/")
	r.Write(r.Home+"/config.yaml", "retention: {exited_for: 3s}")
	awaitOutput(r, `\A\z`, "git for-each-ref refs/rt")
}
