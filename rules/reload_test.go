package rules

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ragtime/score"
)

func TestEveryWayOfSavingTakesEffectByItself(t *testing.T) {
	f := start(t)
	appears := func(root string) {
		t.Helper()
		f.until(root+" appears", func() bool { return f.has(root) })
	}
	f.save("home/rules/a.yaml", namespace("plain"))
	appears("plain")

	f.save("home/rules/.a.yaml.tmp", "\ufeff"+strings.ReplaceAll(namespace("renamed"), "\n", "\r\n"))
	check(t, os.Rename(f.path("home/rules/.a.yaml.tmp"), f.path("home/rules/a.yaml")))
	appears("renamed")

	f.save("dotfiles/b.txt", namespace("linked"))
	check(t, os.Symlink("../../dotfiles/b.txt", f.path("home/rules/b.YML")))
	appears("linked")
	f.save("dotfiles/b.txt", namespace("target"))
	appears("target")

	check(t, os.RemoveAll(f.path("home/rules")))
	f.until("the namespaces go", func() bool { return !f.has("target") && !f.has("renamed") })
	f.save("home/rules/c.yml", namespace("again"))
	appears("again")

	f.Use(f.shop)
	f.save("shop/.ragtime/rules/d.yaml", namespace("later"))
	appears("later")
	check(t, os.Rename(f.path("shop/.ragtime"), f.path("shop/aside")))
	f.until("the project's namespace goes", func() bool { return !f.has("later") })
	check(t, os.Rename(f.path("shop/aside"), f.path("shop/.ragtime")))
	appears("later")
	f.save("shop/.ragtime/rules/d.yaml", namespace("back"))
	appears("back")
	f.save("shop/.ragtime/team.toml", "agents = []")
	f.until("a misnamed team file is noticed", func() bool { p, _ := f.project(f.shop); return p.Misnamed != nil })
}

func TestABrokenFileKeepsItsLastGoodVersionEvenAfterARestart(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", namespace("notes"))
	for _, broken := range []string{"", "vfs: [", namespace("notes") + "prority: 1\n", namespace("tasks")} {
		f.load("home/rules/a.yaml", broken)
		f.restart()
		f.is("home/rules/a.yaml", Stale, "a.yaml:")
		check(t, f.write("notes/n.json", "{}"))
	}
	check(t, os.Remove(f.path("home/rules/a.yaml")))
	f.Reload()
	f.load("home/rules/a.yaml", "vfs: [")
	f.restart()
	f.is("home/rules/a.yaml", Broken, "a.yaml:1:")
	if len(f.Problems()) != 1 || f.has("notes") {
		t.Errorf("a deleted rule came back, or the problems are %q", f.Problems())
	}
}

func TestWhatIsNotAFileIsNamedAndNeverOpenedInTheMount(t *testing.T) {
	f := start(t)
	f.save("home/fs/trap.yaml", namespace("trap"))
	check(t, os.Symlink("../fs/trap.yaml", f.path("home/rules/mount.yaml")))
	check(t, os.Symlink("loop.yaml", f.path("home/rules/loop.yaml")))
	check(t, syscall.Mkfifo(f.path("home/rules/fifo.yaml"), 0o600))
	check(t, os.Symlink(f.path("home/fs"), f.path("shop/.ragtime")))
	f.load("home/rules/huge.yaml", strings.Repeat("#", 1<<20+1))
	f.is("home/rules/mount.yaml", Broken, "own mount")
	f.is("home/rules/loop.yaml", Broken, "loop")
	f.is("home/rules/fifo.yaml", Broken, "not a regular file")
	f.is("home/rules/huge.yaml", Broken, "1 MiB")
	f.is("shop/.ragtime/rules", Broken, "own mount")
}

func TestANewFileCannotTakeANameOrARootThatIsInUse(t *testing.T) {
	f := start(t)
	f.load("home/rules/z.yaml", "name: notes\n"+namespace("notes"))
	f.load("home/rules/a.yaml", "name: other\n"+namespace("notes"))
	f.load("home/rules/b.yaml", "name: notes\n"+namespace("more"))
	f.load("home/rules/c.yaml", "name: builtin:task-stat\nenabled: false\n")
	f.load("home/rules/d.yaml", "vfs: [{root: mail, table: messages, writable: true}]")
	f.load("home/rules/e.yaml", "vfs:\n- root: e\n  source: guid\n")
	f.restart()
	f.is("home/rules/z.yaml", Active, "")
	f.is("home/rules/a.yaml", Broken, `a.yaml:2: the rule notes already declares "notes"`)
	f.is("home/rules/b.yaml", Broken, "already has a rule named")
	f.is("home/rules/c.yaml", Broken, `did you mean "builtin:task-state"`)
	f.is("home/rules/d.yaml", Broken, "same dyn_key")
	f.is("home/rules/e.yaml", Broken, `e.yaml:3: unknown source "guid"; did you mean "guide"`)
}

func TestABuiltInCanBeReplacedOrTurnedOffAndComesBack(t *testing.T) {
	f := start(t)
	f.load("home/rules/a.yaml", namespace("errors"))
	f.load("home/rules/z.yaml", "name: builtin:errors\nenabled: false\n")
	f.is("home/rules/a.yaml", Active, "")
	f.is("home/rules/z.yaml", Disabled, "")
	if found, _ := f.Find("errors", ""); found.Origin != FromHome {
		t.Errorf("found %+v, want the replacement", found)
	}
	check(t, os.Remove(f.path("home/rules/z.yaml")))
	f.Reload()
	if info, _ := f.score.Stat("errors"); info.Dir {
		t.Error("the built-in did not come back")
	}
}

func TestProjectsWithNoRulesAreNotFollowedForGood(t *testing.T) {
	f := start(t)
	f.load("shop/.ragtime/rules/a.yaml", namespace("orders"))
	for i := range maxProjects + 5 {
		f.Use(f.path("repo" + strconv.Itoa(i)))
	}
	if n := len(f.Projects()); n != maxProjects || !f.has("orders") {
		t.Errorf("%d projects are followed; the one with rules: %v", n, f.has("orders"))
	}
}

func TestATimerExistsOnlyWhileARuleAsks(t *testing.T) {
	f := start(t)
	if len(f.timers.stops) != 0 {
		t.Fatal("a built-in rule keeps a timer")
	}
	f.load("home/rules/slow.yaml", scripted("match: {event: timer, every: 1h}", `reject("too early")`))
	f.load("home/rules/tick.yaml", scripted("match: {event: timer, every: 100ms}",
		"t = db.table('ticks')\nt.upsert(str(t.count()), {'by': event.actor})"))
	f.until("it ticks twice", func() bool {
		n, _ := f.score.Count("ticks", score.Filter{"by": "timer"})
		return n >= 2
	})
	check(t, os.RemoveAll(f.path("home/rules")))
	f.Reload()
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.timers.stops) != 0 {
		t.Error("a timer outlived its rule")
	}
}

func TestAnOldCopyOfTheQueuesRuleIsRefusedAndTheBuiltInRuns(t *testing.T) {
	f := start(t)
	f.load("home/rules/mine.yaml", scripted("name: builtin:landing-queue\nmatch: {event: job-exit}", `jobs.run(["rt:land-" + db.table("land_queues").get("1")["step"]])`))
	fails(t, errors.New(strings.Join(f.Problems(), "\n")), "mine.yaml:1: this is a copy of builtin:landing-queue from before")
	for _, e := range f.loaded.Load().set.entries {
		if e.name() == "builtin:landing-queue" && e.inForce() != (e.origin == BuiltIn) {
			t.Errorf("%s is in force: %v", e.file.path, e.inForce())
		}
	}
}

func TestARuleInASubfolderIsNamedAsAMistake(t *testing.T) {
	for _, dir := range []string{"home/rules", "shop/.ragtime/rules"} {
		f := start(t)
		f.save(dir+"/.off/b.yaml", namespace("hidden"))
		f.save(dir+"/notes/readme.md", "no rule")
		f.save(dir+"/guards/deep/a.yaml", namespace("nested"))
		check(t, f.Trust(f.shop, f.Inspect(f.shop).Digest))
		f.is(dir+"/guards/deep/a.yaml", Broken, "no folder in rules/ is read: move the file up, or rename guards to .guards")
		if problems := f.Problems(); len(problems) != 1 || f.has("nested") {
			t.Errorf("%s: the problems are %q", dir, problems)
		}
		check(t, os.Rename(f.path(dir+"/guards/deep/a.yaml"), f.path(dir+"/a.yaml")))
		f.until("the mistake goes", func() bool { return f.has("nested") && len(f.Problems()) == 0 })
	}
}

func TestAConfigInAProjectIsRefusedUnlessAHomeReadsIt(t *testing.T) {
	f := start(t)
	f.save("shop/.ragtime/config.yaml", "land: {check: make test}")
	f.save("blog/.ragtime/config.yaml", "theme: dark")
	for _, root := range []string{f.shop, f.blog} {
		_, err := f.TeamFile(root)
		fails(t, err, root+"/.ragtime/config.yaml is not read")
	}
	check(t, os.Symlink(f.path("shop/.ragtime/config.yaml"), f.path("home/config.yaml")))
	f.save("blog/.ragtime/"+homeLock, "")
	check(t, f.Inspect(f.shop).Misnamed)
	check(t, f.Inspect(f.blog).Misnamed)
}
