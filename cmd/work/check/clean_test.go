package check_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/work"
	"ragtime/cmd/work/check"
)

// listing prints each file's kind, name and content.
const listing = `find . -name .git -prune -o -print | LC_ALL=C sort | while IFS= read -r f; do
	if [ -L "$f" ]; then echo "$f -> $(readlink "$f")"; elif [ -d "$f" ]; then echo "$f/"; elif [ -x "$f" ]; then echo "$f * $(cat "$f")"; else echo "$f $(cat "$f")"; fi
done`

func scribble(random *rand.Rand, count int) string {
	var script strings.Builder
	for range count {
		at := []string{"a", "b", "d/a", "d/e", "d/e/f", "dist/x", "deps/one", "deps/lib/two", "deps/new"}[random.IntN(9)]
		fmt.Fprintf(&script, []string{
			"mkdir -p $(dirname %[1]s); echo %[2]d >%[1]s", "rm -rf %[1]s; mkdir -p %[1]s; echo %[2]d >%[1]s/in", "rm -rf %[1]s # %[2]d",
			"rm -rf %[1]s; ln -s nowhere%[2]d %[1]s", "chmod +x %[1]s # %[2]d", "rm -rf $(dirname %[1]s)/* # %[2]d",
		}[random.IntN(6)]+"\n", at, random.IntN(1000))
	}
	return "(set +e\n" + script.String() + "true) 2>/dev/null"
}

func TestWhateverCameBeforeACheckSeesWhatAFreshCloneHasAfterSetup(t *testing.T) {
	const setup = "mkdir -p deps/lib; echo 1 >deps/one; cat package.json >deps/lib/two"
	w := newWorld(t, work.Settings{Setup: setup})
	w.commit("printf 'dist\ndeps\n' >.gitignore; echo 0 >package.json")
	random := rand.New(rand.NewPCG(1899, 1902))
	for round := range 12 {
		commit := w.propose(scribble(random, 5) + fmt.Sprintf("; git checkout -q package.json; echo %d >package.json", round/5))
		want := w.Sh(".", "rm -rf fresh; git clone -qsn shop fresh; cd fresh; git checkout -q "+commit+"; "+setup+"; "+listing)
		mess := scribble(random, 6) + "\ngit init -q d 2>/dev/null || true; echo '* eol=crlf' >.gitattributes; git config core.sparseCheckout true"
		log := w.expect(check.Passed, commit, "echo ==; "+listing+"; echo ==; test $(git rev-parse HEAD) = "+commit+"; test -z \"$(git status -s)\"\n"+mess)
		if got := strings.TrimSpace(strings.Split(log, "==")[1]); got != want {
			t.Fatalf("round %d saw:\n%s\nand a fresh clone has:\n%s", round, got, want)
		}
	}
}

func TestOnlyCachesAndWhatIsListedOutlastACheck(t *testing.T) {
	w := newWorld(t, work.Settings{Keep: []string{"out/obj", "*.db"}})
	head := w.commit("mkdir src; touch src/a")
	w.expect(check.Passed, head, `mkdir -p target/x out/obj out/bin deep/cache locked/in
		touch target/CACHEDIR.TAG target/x/1 out/obj/1 out/bin/1 src/test.db deep/cache/CACHEDIR.TAG deep/1 src/CACHEDIR.TAG src/b CACHEDIR.TAG locked/in/1 $TMPDIR/1
		chmod 500 locked/in; chmod 0 locked`)
	w.expect(check.Passed, head, `echo $(git ls-files -o) $(ls $TMPDIR).`, "deep/cache/CACHEDIR.TAG out/obj/1 src/test.db target/CACHEDIR.TAG target/x/1 .")
	req := check.RequestFor(w.settings, head, 0)
	req.Script, req.Fresh = `test -z "$(git ls-files -o)"`, true
	if result, log := w.run(req); result.Verdict != check.Passed {
		t.Errorf("a fresh slot: %+v\n%s", result, log)
	}
}

func TestSetupRunsAgainOnlyWhenWhatItReadsHasChanged(t *testing.T) {
	w := newWorld(t, work.Settings{Setup: `echo setup ran; sh tools/install.sh; cp "$RAGTIME_PROJECT/.env" .; echo edit >>file`})
	head := w.commit(`mkdir tools app; echo 'mkdir deps; cat app/package.json >deps/list' >tools/install.sh; echo a >app/package.json
		printf '.env\nlocal.conf\n' >.gitignore; echo local.conf >.worktreeinclude; echo 1 >.env; echo x >local.conf`)
	step := func(commit string, ran bool, seen string, also ...string) {
		t.Helper()
		log := w.expect(check.Passed, commit, "echo $(cat deps/* .env local.conf file).; "+strings.Join(append(also, "true"), ";"), seen+" one.")
		if strings.Contains(log, "setup ran") != ran {
			t.Fatalf("setup should have run (%t):\n%s", ran, log)
		}
	}
	step(head, true, "a 1 x")
	step(w.propose("touch other"), false, "a 1 x", "echo added >deps/more")
	step(head, false, "a 1 x")
	step(w.propose("echo b >app/package.json"), true, "b 1 x")
	step(head, true, "a 1 x", "echo spoiled >>deps/list")
	step(head, true, "a 1 x")
	w.Sh("shop", "echo 22 >.env")
	step(head, true, "a 22 x")
	w.Sh("shop", "echo yy >local.conf")
	step(head, true, "a 22 yy")
	step(w.propose("echo 'echo c >deps/list' >>tools/install.sh"), true, "c 22 yy")
}

func TestSetupRunsAgainForWhatAMakefileIncludesOrReachesByAVariable(t *testing.T) {
	w := newWorld(t, work.Settings{Setup: "make -s deps"})
	head := w.commit(`echo include v.mk >all.mk; printf 'include all.mk\nNEED = gen\ndeps: $(NEED)\n\techo $(V) $$(cat gen) >deps\ngen:\n\techo 1 >gen\n' >Makefile; echo 'V = 1' >v.mk`)
	for _, change := range []string{"echo 'V = 2' >v.mk", "sed -i.b 's/echo 1/echo 2/' Makefile; rm Makefile.b"} {
		w.expect(check.Passed, head, "grep '1 1' deps")
		w.expect(check.Passed, w.propose(change), "grep 2 deps")
	}
}

func TestSetupRunsAgainWhenAFileThatItNamesOrALockHasChanged(t *testing.T) {
	w := newWorld(t, work.Settings{Setup: "echo setup ran; cp .env.example .env; make -s deps"})
	head := w.commit(`printf 'V = $(W)\nW = 1\nF = listed\ndeps: need.txt\n\techo $(V) $$(cat .env $< $(F) *.sql pixi*) >deps\n' >Makefile
		echo 1 | tee .env.example need.txt listed a.sql >pixi.lock`)
	for _, change := range []string{"echo 'W = 2' >>Makefile", "echo 2 >.env.example", "echo 2 >need.txt", "echo 2 >listed", "echo 2 >b.sql", "echo 2 >pixi.lock"} {
		w.expect(check.Passed, head, "grep '1 1 1 1 1 1' deps")
		w.expect(check.Passed, w.propose(change), "grep 2 deps", "setup ran")
	}
	w.expect(check.Passed, head, "true")
	if log := w.expect(check.Passed, w.propose(`printf ".PHONY: docs\ndocs:\n\techo\n" >>Makefile`), "true"); strings.Contains(log, "setup ran") {
		t.Errorf("setup ran for a target that it does not use:\n%s", log)
	}
}

func TestFilesAreWrittenAsTheCommitsAttributesSay(t *testing.T) {
	w := newWorld(t, work.Settings{})
	head := w.commit("mkdir app; echo 1 >app/v; git config core.safecrlf false")
	for _, attributes := range []string{".gitattributes", "app/.gitattributes"} {
		w.expect(check.Passed, head, "test $(wc -c <app/v) = 2")
		w.expect(check.Passed, w.propose("echo 'v text eol=crlf' >"+attributes), "test $(wc -c <app/v) = 3")
	}
}

func TestSetupIsUnconfinedOnlyOnTheUsersOwnCommit(t *testing.T) {
	w := newWorld(t, work.Settings{Setup: "sh lib.sh"})
	w.commit("echo 'cat other.sh >>~/ran' >lib.sh; echo own >other.sh")
	w.expect(check.Passed, w.propose("echo agents >other.sh"), "grep agents other.sh")
	w.expect(check.Failed, w.propose("echo 'echo planted >>~/ran' >lib.sh"), "true", "setup failed", "may not write or connect to ~/ran")
	w.expect(check.Passed, w.propose("echo agents >other.sh"), "true")
	if got := w.Sh(".", "cat ran"); got != "own\nown" {
		t.Errorf("setup wrote %q", got)
	}
	w.settings.Setup = "echo no network; exit 3"
	w.expect(check.CannotRun, w.propose("true"), "true", "no network", "on your own commit, setup failed")
}

func TestEachLayoutOfARepositoryIsCheckedWhole(t *testing.T) {
	for name, layout := range map[string]string{
		"sparse":          "git sparse-checkout set lib",
		"sparse by hand":  "git config core.sparseCheckout true; echo /lib >.git/info/sparse-checkout; git read-tree -mu HEAD",
		"sparse index":    "git sparse-checkout set --sparse-index lib",
		"shallow":         "cd ..; mv shop deep; git clone -q --depth 1 file://$PWD/deep shop; cd shop",
		"sha256":          "rm -rf .git; git init -q --object-format=sha256; git add .; git commit -qm all",
		"reftable":        "rm -rf .git; git init -q --ref-format=reftable 2>/dev/null || git init -q; git add .; git commit -qm all",
		"separate git":    "git init -q --separate-git-dir '../the \"git\"'",
		"stats distorted": "git config core.ignoreStat true",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, work.Settings{})
			w.commit("mkdir lib app; echo 1 >lib/v; echo 2 >app/v")
			head := w.Sh("shop", layout+"; git tag -am one v1; git rev-parse HEAD")
			for range 2 {
				w.expect(check.Passed, head, "echo $(cat */v; git status -s; git describe; git log -1 --format=%an).; git log >/dev/null; echo 33 >app/v", "2 1 v1 Test.")
			}
		})
	}
}

func TestSubmodulesAreCleanAndAtTheirCommits(t *testing.T) {
	w := newWorld(t, work.Settings{})
	w.Sh(".", "git init -q lib; cd lib; echo 1 >v; git add .; git commit -qm one")
	w.expect(check.Passed, w.commit("true"), "true")
	head := w.commit("git submodule add -q ../lib lib")
	const look = "echo $(ls lib; cat lib/v; git status -s).; "
	w.expect(check.Passed, head, look+"echo 55 >lib/v; touch lib/junk", "v 1.")
	w.expect(check.Passed, head, look+"rm lib/.git", "v 1.")
	next := w.Sh("lib", "echo 2 >v; git commit -qam two; git rev-parse HEAD")
	at := func(commit string) string { return w.propose("git update-index --cacheinfo 160000," + commit + ",lib") }
	w.expect(check.Passed, at(next), look, "v 2.")
	w.expect(check.Failed, at(strings.Repeat("1", 40)), look, "the submodule lib cannot be checked out")
	w.expect(check.Passed, head, look, "v 1.")
}

func TestASubmoduleThatTheUserLacksIsThereUnlessTheirOwnCommitDoesWithoutIt(t *testing.T) {
	w := newWorld(t, work.Settings{})
	w.Sh(".", "git init -q lib; cd lib; echo 1 >v; git add .; git commit -qm one; git clone -q . ../private")
	head := w.commit("git submodule add -q ../private private; git commit -qm private; git submodule deinit -q private; rm -rf ../private .git/modules")
	const look = "echo $(ls lib private).; "
	w.expect(check.Passed, head, "test -z $(ls private)", "the submodule private is not checked out")
	added := w.propose("git submodule add -q ../lib lib")
	for range 2 {
		w.expect(check.Passed, added, look, "lib: v private:.")
		w.expect(check.Passed, head, "test ! -e lib")
	}
	w.expect(check.Failed, w.propose("git clone -q ../lib ../gone; git submodule add -q ../gone gone; rm -rf ../gone"), "true", "the submodule gone cannot be checked out")
}

func TestAnEditableInstallOfTheCheckoutLeadsToTheCommit(t *testing.T) {
	w := newWorld(t, work.Settings{})
	head := w.commit("echo .venv >.gitignore")
	w.Sh("shop", `mkdir -p .venv/bin .venv/lib/python3.12/site-packages; touch .venv/bin/python3; top=$PWD; cd .venv/lib/*/*
		echo $top/src >a.pth; printf '%s\n' $top-other /opt "import x" >b.pth; echo "MAPPING: dict[str, str] = {'c': '$top/c'}" >__editable___c_finder.py
		mkdir -p ~/.local/lib/python3.11/site-packages; echo $top/lib >~/.local/lib/python3.11/site-packages/d.pth`)
	w.must(w.project.UseEnv(append(w.Env, "PYTHONPATH=own", "PATH="+w.Dir+"/shop/.venv/bin:"+os.Getenv("PATH"))))
	w.expect(check.Passed, head, `echo $PYTHONPATH; test "$PYTHONPATH" = "own:$PWD/lib:$PWD:$PWD/src"`)
}

func TestSlotsHaveTreesAndPortsOfTheirOwn(t *testing.T) {
	w := newWorld(t, work.Settings{Check: "echo $PWD $TMPDIR $RAGTIME_PORT"})
	head, seen := w.commit("true"), map[string]bool{}
	for slot := range 3 {
		_, log := w.run(check.RequestFor(w.settings, head, slot))
		for word := range strings.FieldsSeq(log) {
			seen[word] = true
		}
	}
	if len(seen) != 9 || !seen[w.Dir+"/shop.worktrees/landed"] {
		t.Errorf("three slots had %v", seen)
	}
	repo, err := w.project.Open(t.Context())
	w.must(err)
	w.must(check.Remove(t.Context(), repo))
	for path := range seen {
		if exec.Command("test", "-e", path).Run() == nil {
			t.Errorf("%s is left", path)
		}
	}
	w.Sh(".", "test ! -e shop.worktrees")
}

func TestAHangIsATimeoutAndAFloodAFailure(t *testing.T) {
	w := newWorld(t, work.Settings{})
	head := w.commit("true")
	w.expect(check.Failed, head, "cat /dev/zero", "limit of 256 MiB")
	w.settings.Timeout = 200 * time.Millisecond
	w.expect(check.TimedOut, head, "sleep 600", "stopped at its timeout of 200ms")
}

func TestAfterARestartACheckHasItsVariablesOrWaits(t *testing.T) {
	w := newWorld(t, work.Settings{})
	head := w.commit("true")
	with := func(env ...string) []string { return append(env, w.Env...) }
	w.must(w.project.UseEnv(with("TEST_DB=hunter2", "TERM_SESSION_ID=1")))
	const look = `echo "$TEST_DB,$SKIP."`
	w.expect(check.Passed, head, look, "hunter2,.")
	for _, env := range [][]string{with(), with("TEST_DB=production")} {
		w.start(env)
		w.expect(check.CannotRun, head, look, "was given for TEST_DB: run rt up")
	}
	w.start(with("TEST_DB=hunter2", "SKIP=1"))
	w.expect(check.Passed, head, look, "hunter2,.")
	blobs, err := w.score.Blobs("")
	if stored := fmt.Sprintf("%s", blobs); err != nil || !strings.Contains(stored, "TEST_DB") || strings.Contains(stored, "hunter2") {
		t.Errorf("stored: %s, %v", stored, err)
	}
}
