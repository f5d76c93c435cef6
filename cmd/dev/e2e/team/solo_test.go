package team

import (
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

func TestPromptDiffAndDiscard(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	r.Sh(`mkdir web; printf 'a\r\n' >web/dos; git add .; git commit -qm web`)
	r.Write(".ragtime/team.yaml", "agents: [{name: w, run: not-installed, worktree: true, setup: echo $RAGTIME_PORT >port}]")
	r.Fails(1, "rt trust", "new", "Anything")
	r.Run("trust")
	web := *r
	web.Dir += "/web"
	const name = "fix-cart-total"
	prompt := "Please fix the cart's total, $(now)\n" + `run: printf 'b\r\n' >>dos; printf 'x\033[2J\n' >new; grep -qx "$RAGTIME_PORT" ../port && touch ~/done` + "\n"
	equal(t, "name", web.Run("new", prompt), name)
	agentOf(r, name).Receives("Please fix the cart's total, $(now)")
	rig.Eventually(t, "the agent's work", func() bool { return r.TrySh("test -e ~/done").Code == 0 })

	const state = "cd ../shop.worktrees/" + name + "; git --no-optional-locks status --short; cksum $(git rev-parse --git-path index)"
	before, patch := r.Sh(state), r.Run("diff", name)
	contains(t, patch, " a\r\n+b\r\n")
	contains(t, patch, "+x<U+001B>[2J")
	contains(t, r.Run("diff", name, "--stat"), "2 files changed, 2 insertions")
	equal(t, "the worktree after a diff", r.Sh(state), before)

	equal(t, "a second name", r.Run("new", "Fix", "cart", "total"), name+"-2")
	contains(t, r.Try("diff", name+"-2").Stderr, "has changed nothing")
	r.Fails(1, "a session has the name", "new", "x", "--name", name)
	r.Fails(1, "no worktree nope; it has "+name, "diff", "nope")

	contains(t, r.Run("discard", name), "rt discard --undo "+name)
	equal(t, "sessions", names(r), name+"-2")
	equal(t, "the name used again", r.Run("new", "Fix cart total"), name)
	equal(t, "its diff", r.Run("diff", name), "")
	r.Run("discard", name) // with no work, so the first is what comes back
	r.Run("discard", "--undo", name)
	equal(t, "the work that came back", r.Run("diff", name), patch)
}

func TestTheFormStartsAnAgentAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	terminal := r.Terminal(80, 24, "rt")
	terminal.Wait("help")
	terminal.Keys("C-b", "a")
	terminal.Wait(`(?s)New agent.*claude.*\[x\]`)
	terminal.Keys("Space", "--add a logo", "Tab", "x")
	terminal.Wait("add-logo")
	terminal.Keys("Enter")
	terminal.Wait(`(?s)--add a logo.*cannot find a program "claudex"`)
	terminal.Keys("Tab", "BSpace", "Enter")
	terminal.Wait("scripted stand-in")
	agentOf(r, "add-logo").Receives("--add a logo")
	equal(t, "directory", running(r)["add-logo"].Cwd, r.Dir+".worktrees/add-logo")
}

func TestDiffAndDiscardBesideLanding(t *testing.T) {
	t.Parallel()
	r := repository(rig.Mounted(t), "shop")
	team(r, "land: {check: test ! -e bad}")
	start := func(name string) *puppet {
		r.Run("sh", "new", "--worktree", "--name", name, "--", "sh", "-c", puppetLoop)
		return &puppet{Rig: r, name: name}
	}
	stat := func(name string) string {
		return r.Sh("rt diff --stat " + name + " | grep -o '^ [a-z]* *|' | tr -d ' |' | xargs")
	}

	// A task's work is shown as it is done, once it is saved, and once it has landed.
	w := start("w")
	add(r, "a")
	w.does("rt task next; echo 1 >~/shop.worktrees/w/first")
	equal(t, "while it is held", stat("a")+" "+stat("w"), "first first")
	contains(t, r.Run("discard", "w"), "task a keeps its work")
	awaitTask(r, "a", "pending")
	equal(t, "once it is saved", stat("tasks/a"), "first")
	start("w").does("rt task next; echo 2 >~/shop.worktrees/w/second; mv tasks/active/a.json tasks/done/")
	awaitTask(r, "a", "done")
	equal(t, "once it has landed", stat("a"), "first second")
	contains(t, r.Run("discard", "w"), "had no work")

	// Work outside a task is shown until it has landed, and leaves the queue with a discard.
	solo := start("solo")
	solo.does("echo 3 >~/shop.worktrees/solo/good")
	r.Run("land", "solo")
	solo.does("echo 4 >~/shop.worktrees/solo/bad")
	equal(t, "after a landing", stat("solo"), "bad")
	r.Fails(1, "did not land", "land", "solo")
	solo.does("rt task next; echo 5 >~/shop.worktrees/solo/mended")
	contains(t, r.Run("discard", "solo"), "land-solo-2 will not land")
	equal(t, "its task", tasks(r)["land-solo-2"].State, "")
	equal(t, "its branch", r.Sh("git branch --list 'rt/task/*'"), "")
	r.Run("discard", "--undo", "solo")
	equal(t, "what comes back", r.Sh("ls ../shop.worktrees/solo | xargs"), "bad good mended")

	// The branch of its task stays only if it has more than the discard keeps.
	r.Fails(1, "did not land", "land", "solo")
	r.Sh("git branch -f rt/task/land-solo-2 $(git commit-tree -p rt/task/land-solo-2 -m Mine HEAD^{tree})")
	contains(t, r.Run("discard", "solo"), "land-solo-2 keeps its work, on branch rt/task/land-solo-2")
}

func TestLandSaysThatAConflictHasGoneBackToItsAgent(t *testing.T) {
	t.Parallel()
	r := agentRepository(rig.New(t), "shop")
	r.Run("new", "--name", "solo", "Count\nrun: echo 1 >value; touch ~/done\n")
	rig.Matches(t, "done", func() string { return r.Sh("ls ~") })
	r.Sh("echo 2 >value; git add value; git commit -qm mine")
	r.Fails(1, `conflicts with main in these files:\nvalue\nIt goes back to solo`, "land", "solo")
	rig.Matches(t, "Task land-solo is now yours", func() string { return r.Sh("cat ~/context-solo") })
}

func TestNothingLandsWhileTheCheckoutLacksTheTargetsSettings(t *testing.T) {
	t.Parallel()
	for leave, back := range map[string]string{
		"git sparse-checkout set src; ! rt init --yes --run cat": "git sparse-checkout add .ragtime",
		"git switch -qc old HEAD~":                               "git switch -q main",
	} {
		r := repository(rig.New(t), "shop")
		r.Sh(`mkdir -p .ragtime; echo 'land: {check: test ! -e work}' >.ragtime/team.yaml; git add .; git commit -qm team`)
		r.Run("new", "--name", "solo", "--run", "cat", "Anything")
		r.Sh("touch ../shop.worktrees/solo/work; " + leave)
		r.Fails(1, "main has a .ragtime/team.yaml that says how work lands", "land", "solo")
		r.Sh(back)
		r.Fails(1, "rt trust", "land", "solo")
		r.Run("trust")
		r.Fails(1, "the check failed", "land", "solo")
	}
}

func TestSettingsThatGitCannotReadAreNotTakenForNone(t *testing.T) {
	t.Parallel()
	r := repository(rig.New(t), "shop")
	r.Sh(`mkdir -p .ragtime; echo 'land: {check: exit 1}' >.ragtime/team.yaml; git add .; git commit -qm team; git sparse-checkout set src`)
	r.Run("new", "--name", "solo", "--run", "cat", "Anything")
	r.Sh(`touch ../shop.worktrees/solo/work; rm -f .git/objects/$(git rev-parse main:.ragtime/team.yaml | sed 's|..|&/|')`)
	r.Fails(1, "cannot read the .ragtime/team.yaml of main", "land", "solo")
}
