package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/home"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/git/gittest"
	"ragtime/term/confine"
)

type place struct{ gittest.Place }

func newPlace(t *testing.T) place {
	t.Parallel()
	p := place{gittest.New(t)}
	p.Sh("shop", `mkdir ~/.ragtime; printf 'deps/\n*.log\n.env\n' >.gitignore; git add .; git commit -qm ignore`)
	return p
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p place) project(dir string) *Project {
	return must(Open(p.T.Context(), home.Home(p.Dir+"/.ragtime"), p.Dir+"/"+dir, p.Env))
}

func (p place) setup(script string) Setup {
	return Setup{
		Script: script,
		Run: func(ctx context.Context, argv []string, dir string, env []string) error {
			cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
			cmd.Dir, cmd.Env = dir, append(env, p.Env...)
			return cmd.Run()
		},
	}
}

// ensure returns a worktree of shop. What the test then writes is later than its setup, however coarse the clock.
func (p place) ensure(name, script string) *Tree {
	t := must(p.project("shop").Ensure(p.T.Context(), name, p.setup(script)))
	if script != "" || exists(t.providedPath()) {
		p.Sh(".", fmt.Sprintf("until touch tick; [ tick -nt '%s' ]; do :; done", t.providedPath()))
	}
	return t
}

func (p place) expect(dir, script, want string) {
	p.T.Helper()
	if got := p.Sh(dir, script); got != want {
		p.T.Errorf("%s printed\n%s\nwant\n%s", script, got, want)
	}
}

func (p place) changed(t *Tree) string {
	s := must(t.Snapshot(p.T.Context()))
	return strings.Join(must(t.Git.ChangedPaths(p.T.Context(), t.Base, s.Tree)), " ")
}

const leftovers = `ls -A ../shop.worktrees .git/worktrees 2>/dev/null | grep -v ':$' | grep . || :; git branch --list 'rt/*'`

func TestWhatIsProvidedIsNotTheAgentsWork(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", `printf '\357\273\277.env\r\n\r\ndraft\r\n:odd.log\r\n' >.worktreeinclude; mkdir api; echo secret >api/.env; chmod 600 api/.env
		touch draft :odd.log other.log; ln -s api/.env .env`)
	w := p.ensure("w", `mkdir deps gen; touch deps/lib gen/made gen/edited; echo $RAGTIME_PORT >port.log; echo locked >file`)
	p.expect("shop.worktrees/w", "echo $(LC_ALL=C ls -A); cat .env port.log; find api/.env -perm 600",
		fmt.Sprintf(".env .git .gitignore :odd.log api deps file gen port.log\nsecret\n%d\napi/.env", w.Port))
	if other := p.ensure("other", ""); other.Port == w.Port || other.Port%blockSize != 0 {
		t.Errorf("the ports are %d and %d", w.Port, other.Port)
	}
	if got := p.changed(w); got != "" {
		t.Errorf("a new worktree has changed %s", got)
	}
	p.Sh("shop.worktrees/w", "echo >.gitignore; echo more >>api/.env; rm port.log; echo x >gen/edited; touch gen/new api/new")
	if got, want := p.changed(w), ".gitignore api/new gen/edited gen/new"; got != want {
		t.Errorf("changed: %s, want %s", got, want)
	}
}

func TestAWorktreeGoesUnderTheHomeIfItCannotBeBeside(t *testing.T) {
	p := newPlace(t)
	p.Sh(".", "git init -q outer; git clone -q shop outer/inner; touch shop.worktrees")
	for _, dir := range []string{"outer/inner", "shop"} {
		if w := must(p.project(dir).Ensure(t.Context(), "w", Setup{})); !confine.Within(w.Top, p.Dir+"/.ragtime/worktrees") {
			t.Errorf("that of %s is at %s", dir, w.Top)
		}
	}
}

func TestMakingIsAllOrNothing(t *testing.T) {
	p := newPlace(t)
	if _, err := p.project("shop").Ensure(t.Context(), "w", p.setup("mkdir -p deps/a; chmod 500 deps; false")); err == nil {
		t.Fatal("a failed setup passed")
	}
	p.expect("shop", leftovers, "")

	// These are what a crash leaves: after git has been told, and during the checkout.
	p.Sh("shop", "git worktree add -q --no-checkout -b rt/a ../shop.worktrees/.making-a-X")
	b := p.ensure("b", "")
	b.Whole = false
	must(0, b.save())
	p.Sh("shop.worktrees/b", "rm file")
	for _, name := range []string{"a", "b"} {
		p.ensure(name, "")
		p.expect("shop.worktrees/"+name, "cat file; git status --short; git branch --show-current", "one\nrt/"+name)
	}
	p.expect("shop", "ls -A ../shop.worktrees; git worktree list | grep -c .", "a\nb\n3")

	// And after the rename that ends a worktree.
	p.Sh("shop.worktrees", "mv a .trash-A; mv b .trash-B")
	must(0, p.project("shop").Sweep(t.Context()))
	p.expect("shop", leftovers, "")
}

func TestASweepSparesAWorktreeThatIsBeingMadeOrHasJustBeen(t *testing.T) {
	p := newPlace(t)
	var seen []*Tree
	w := must(p.project("shop").Ensure(t.Context(), "w", Setup{Script: ":", Run: func(ctx context.Context, _ []string, _ string, _ []string) error {
		seen = p.project("shop").all(ctx)
		return p.project("shop").Sweep(ctx)
	}}))
	if seen[0].Whole || seen[0].clearIfAbandoned(t.Context()) || !exists(w.Top+"/file") {
		t.Errorf("%+v was taken for abandoned", seen[0])
	}
}

func TestAFileThatCannotBeDeletedLeavesNoHalfWorktree(t *testing.T) {
	p := newPlace(t)
	w := p.ensure("w", "mkdir deps; touch deps/lib")
	stuck := w.Top + "/deps/mounted"
	must(0, os.Mkdir(stuck, 0o700))
	if err := exec.Command("mount", "-t", "tmpfs", "none", stuck).Run(); err != nil {
		need.Missing(t, "root, to make a folder that cannot be deleted")
	}
	left, err := w.Remove(t.Context())
	if err != nil {
		_ = unix.Unmount(stuck, 0)
		t.Fatal(err)
	}
	defer unix.Unmount(left+"/deps/mounted", 0) //nolint:errcheck // the scratch folder's removal tells
	p.expect("shop", "git worktree list | grep -c .; git branch --list 'rt/*'; ls "+left, "1\ndeps")
	p.ensure("w", "")
	p.expect("shop.worktrees/w", "ls", "file")
}

func TestRemovalLosesNoWork(t *testing.T) {
	const commit = "echo work >f; git add f; git commit -qm work; "
	const two = commit + "echo more >>f; git commit -qam more; cd ~/shop; "
	const later = "; echo later >f; git commit -qam later"
	for name, c := range map[string]struct{ work, want string }{
		"nothing":     {":", "removed"},
		"new":         {"echo work >f", "uncommitted work (f)"},
		"staged":      {"echo work >file; git add file; echo one >file", "uncommitted work (file)"},
		"overlooked":  {"git update-index --skip-worktree file; echo work >file", "uncommitted work (file)"},
		"commit":      {commit, "1 unmerged commit (branch rt/w)"},
		"looked-at":   {commit + "git -C ~/shop switch -q --detach rt/w", "1 unmerged commit (branch rt/w)"},
		"left-behind": {"git switch -q --detach; " + commit + "git switch -q -", "on no branch"},
		"ignored":     {"echo work >findings.log", "ignored files that setup did not make (findings.log)"},
		"in-deps":     {"echo work >deps/notes", "ignored files that changed after setup (deps/notes)"},
		"nested":      {"git clone -q ~/shop inner", "the nested repository inner"},
		"subagent":    {"git worktree add -q --detach .claude/sub", "removed"},
		"its-commit":  {"git worktree add -q --detach sub; git -C sub commit -q --allow-empty -m x", "commits in the nested worktree sub"},
		"locked":      {"git worktree lock .", "locked"},
		"merged":      {two + "git merge -q rt/w", "removed"},
		"squashed":    {two + "git merge -q --squash rt/w; git commit -qm all", "removed"},
		"squash-edit": {two + "git merge -q --squash rt/w; git commit -qm all" + later, "removed"},
		"rebased":     {two + "git commit -q --allow-empty -m other; git cherry-pick ..rt/w" + later, "removed"},
		"half-picked": {two + "git commit -q --allow-empty -m other; git cherry-pick rt/w~", "2 unmerged commits"},
		"landed":      {two + "git branch rt/landed $(git commit-tree -p main -m all 'rt/w^{tree}')", "removed"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlace(t)
			w := p.ensure("w", "mkdir deps; touch deps/lib generated")
			p.Sh("shop.worktrees/w", c.work)
			tip := p.Sh("shop", "git rev-parse rt/w")
			_, err := w.Remove(t.Context())
			got := fmt.Sprint(err)
			if err == nil {
				got = "removed"
				p.expect("shop", "git branch --list rt/w; git rev-list "+tip+" --not --all", "")
			}
			if !strings.Contains(got, c.want) || exists(w.Top) != (err != nil) || (err == nil) != (got == c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestANameUsedAgain(t *testing.T) {
	p := newPlace(t)
	p.ensure("w", "")
	p.Sh("shop.worktrees/w", "echo work >file; git commit -qam work; rm -r $PWD")
	if _, err := p.project("shop").Make(t.Context(), "w", "", Setup{}); !errors.Is(err, ErrTaken) {
		t.Errorf("a new worktree on a branch with work: %v", err)
	}
	w := p.ensure("w", "cp file seen.log")
	p.expect("shop.worktrees/w", "cat seen.log file", "one\nwork")
	if !w.Revived || p.changed(w) != "file" {
		t.Errorf("revived: %v, with changes to %q", w.Revived, p.changed(w))
	}

	// A crash ends a discard before the branch has gone.
	d := must(p.project("shop").Discard(t.Context(), "w"))
	p.Sh("shop", "git branch rt/w "+d.Ref)
	p.ensure("w", "")
	p.expect("shop.worktrees/w", "cat file", "one")
}

func TestDiscardedWorkComesBackUntilItExpires(t *testing.T) {
	for name, more := range map[string]string{"plain": "", "ignored": "; echo notes >notes.log; git clone -q ~/shop inner"} {
		t.Run(name, func(t *testing.T) {
			p := newPlace(t)
			p.ensure("w", "")
			p.Sh("shop.worktrees/w", "echo two >file; git commit -qam two; echo new >new"+more)
			const all = "find . -type f ! -path '*/.git*' | sort | xargs cat"
			before, project := p.Sh("shop.worktrees/w", all), p.project("shop")
			if d := must(project.Discard(t.Context(), "w")); (d.Folder != "") != (more != "") {
				t.Errorf("the folder that was kept: %q", d.Folder)
			}
			p.expect("shop", "ls ../shop.worktrees; git branch --list 'rt/*'; git gc -q --prune=now", "")
			must(project.Expire(t.Context(), 1<<50))
			w := must(project.Restore(t.Context(), "w", Setup{}))
			p.expect("shop.worktrees/w", all+"; git status --short -uno", before)
			if got := p.changed(w); got != "file new" {
				t.Errorf("changed: %s", got)
			}
			must(project.Discard(t.Context(), "w"))
			must(project.Expire(t.Context(), 0))
			p.expect("shop", leftovers+"; git for-each-ref refs/rt; find .git -name 'ragtime*'", "")
		})
	}
}

const withSubmodules = `cd; git clone -q shop leaf; git clone -q shop part; git -C part submodule -q add ../leaf leaf; git -C part commit -qm leaf
	cd shop; git submodule -q add ../part lib/part; git submodule -q update --init --recursive
	git -C lib/part commit -q --allow-empty -m unpushed; git commit -qam part; rm -rf ~/part ~/leaf`

func TestSubmodulesComeFromTheUsersCheckout(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", withSubmodules)
	config := p.Sh("shop", "cat .git/config")
	w := p.ensure("w", "")
	p.expect("shop.worktrees/w", "cat lib/part/leaf/file; git status --short; git -C lib/part remote get-url origin", "one\n"+p.Dir+"/part")
	p.expect("shop", "cat .git/config", config)
	p.Sh("shop.worktrees/w", "echo x >lib/part/leaf/file")
	if _, err := w.Remove(t.Context()); err == nil || !strings.Contains(err.Error(), "edits in the submodule lib/part/leaf") {
		t.Errorf("with an edit: %v", err)
	}
	p.Sh("shop.worktrees/w", "echo one >lib/part/leaf/file")
	must(w.Remove(t.Context()))
	p.expect("shop", leftovers, "")
}

func TestTheUsersUnpushedCommitInASubmoduleDoesNotPassForPushed(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", withSubmodules)
	pushed := p.Sh("shop/lib/part", "git rev-parse origin/main")
	unpushed := p.Sh("shop/lib/part", "git commit -q --allow-empty -m more; git rev-parse HEAD")
	w := p.ensure("w", "")
	for commit, want := range map[string]string{"HEAD": "", pushed: "", unpushed: "commits in the submodule lib/part that are not pushed"} {
		p.Sh("shop.worktrees/w", "git submodule -q update; git -C lib/part checkout -q "+commit)
		if got := strings.Join(must(w.Git.Snapshot(t.Context(), nil)).Stranded, ""); got != want {
			t.Errorf("at %s: got %q", commit, got)
		}
	}
}

func TestWorktreesFollowARenameButNotACopy(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", withSubmodules)
	p.ensure("w", "")
	p.Sh(".", "echo work >shop.worktrees/w/new; cp -R shop copy")
	must(0, p.project("copy").Sweep(t.Context()))
	if trees := p.project("copy").Trees(t.Context()); len(trees) > 0 {
		t.Errorf("the copy has %s", trees[0].Top)
	}
	for _, step := range []struct{ rename, worktree string }{
		{"mv shop store", "shop.worktrees/w"},
		{"mv shop.worktrees store.worktrees", "store.worktrees/w"},
	} {
		p.Sh(".", step.rename)
		w := must(p.project("store").Ensure(t.Context(), "w", Setup{}))
		p.expect(step.worktree, "git status --short; git -C lib/part/leaf status --short; pwd", "?? new\n"+w.Top)
	}
}

func TestAWorktreeStaysItsProjectsWhateverIsWrittenInIt(t *testing.T) {
	p := newPlace(t)
	p.ensure("w", "")
	p.Sh("shop.worktrees/w", "git init -q sub; rm .git; git init -q")
	for _, dir := range []string{"shop.worktrees/w", "shop.worktrees/w/sub"} {
		if project := p.project(dir); project.Root != p.Dir+"/shop" || project.Git.Dir != project.Root {
			t.Errorf("from %s, the project is %s and git runs in %s", dir, project.Root, project.Git.Dir)
		}
	}
}

func TestASlotReplacesTheQueuesWorktreeAndIsNoAgents(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", `git worktree add -q --detach ../shop.worktrees/landed
		echo '{"name": "landed", "whole": true, "queue": true}' >.git/worktrees/landed/ragtime.json`)
	project := p.project("shop")
	slot := must(project.OpenSlot(t.Context(), 0))
	defer slot.Close()
	p.expect("shop", "git worktree list | grep -c .; ls ../shop.worktrees", "1")
	if slot.Top != p.Dir+"/shop.worktrees/landed" || CheckName("landed") == nil || CheckName("landed.2") == nil {
		t.Errorf("it is in %s, or an agent can have its name", slot.Top)
	}
}

// The first release made worktrees inside the project, and noted in a file what setup had left.
func TestWorktreesOfTheFirstReleaseKeepTheirWork(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", `mkdir -p .ragtime/worktrees; echo '*' >.ragtime/worktrees/.gitignore
		for w in busy idle gone; do
			git worktree add -q -b rt/$w .ragtime/worktrees/$w; mkdir .ragtime/worktrees/$w/deps; touch .ragtime/worktrees/$w/deps/lib
			printf deps/ >.git/worktrees/$w/ragtime-setup
		done
		for w in busy gone; do (cd .ragtime/worktrees/$w; echo two >file; git commit -qam two; touch new); done
		rm -r .ragtime/worktrees/gone; touch later; git add later; git commit -qm later`)
	project := p.project("shop")
	must(0, project.Upgrade(t.Context()))
	busy := must(project.Ensure(t.Context(), "busy", p.setup("false")))
	if got := p.changed(busy); got != "file new" || busy.Top != p.Dir+"/shop/.ragtime/worktrees/busy" || busy.Port == 0 {
		t.Errorf("%+v has changed %s", busy, got)
	}
	if got := p.changed(p.ensure("gone", "")); got != "file" {
		t.Errorf("the one with only a branch has changed %s", got)
	}
	must(must(project.Tree(t.Context(), "idle")).Remove(t.Context()))
	p.expect("shop", "git clean -xfdq; git status --short; ls .ragtime/worktrees", "busy")

	p.Sh(".", "mv shop store")
	if got := p.changed(must(p.project("store").Tree(t.Context(), "busy"))); got != "file new" {
		t.Errorf("after a rename, it has changed %s", got)
	}
}

func TestRestoredWorkIsAsItWas(t *testing.T) {
	for _, more := range []string{"", "; git init -q inner"} {
		t.Run("", func(t *testing.T) {
			p := newPlace(t)
			project := p.project("shop")
			before := must(project.Make(t.Context(), "w", "Add a logo", Setup{}))
			p.Sh("shop.worktrees/w", "echo two >file; git commit -qam two; echo three >file; echo new >new"+more)
			const state = "git rev-parse HEAD; git status --short"
			want := p.Sh("shop.worktrees/w", state)
			must(project.Discard(t.Context(), "w"))
			p.Sh("shop", "git switch -qc other")
			after := must(project.Restore(t.Context(), "w", Setup{}))
			if got := p.Sh("shop.worktrees/w", state); got != want || after.Title != before.Title || after.From != before.From || after.Base != before.Base {
				t.Errorf("it was %+v with\n%s\nand is %+v with\n%s", before.record, want, after.record, got)
			}
		})
	}
}

func TestASubmoduleThatWaitsAsideGoesWithItsWorktree(t *testing.T) {
	p := newPlace(t)
	w := must(p.project("shop").Ensure(t.Context(), "w", Setup{}))
	p.Sh(".", "mkdir -p "+git.AsideOf(w.Top)+"/lib")
	if must(w.Delete(t.Context())); exists(git.AsideOf(w.Top)) {
		t.Error("it is still there")
	}
}
