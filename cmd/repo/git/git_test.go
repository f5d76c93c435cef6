package git_test

import (
	"slices"
	"strings"
	"testing"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/git/gittest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func worktree(p gittest.Place) git.Repo {
	return must(p.Open("shop").Worktree(p.Dir + "/w"))
}

func TestSnapshotHoldsAllAndDisturbsNothing(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", `mkdir dir linked; for f in gone hidden sparse becomes-dir dir/f linked/f; do echo 1 >$f; done; echo '*.log' >.gitignore
		git add .; git commit -qm more; git worktree add -q ../w`)
	if s := must(worktree(p).Snapshot(t.Context(), nil)); s.Dirty || s.Head != p.Sh("w", "git rev-parse HEAD") {
		t.Fatalf("a clean worktree gave %+v", s)
	}
	p.Sh("w", `echo two >file; rm -r gone becomes-dir dir linked; mkdir becomes-dir; touch becomes-dir/f dir ./-n 'a*' x.log by-setup staged
		ln -s becomes-dir linked; git add staged; git update-index --assume-unchanged hidden; echo 2 >hidden
		git update-index --skip-worktree sparse; rm sparse`)
	const state = "cksum ../shop/.git/worktrees/w/index; git for-each-ref; ls -A"
	before := p.Sh("w", state)
	s := must(worktree(p).Snapshot(t.Context(), func(path string) bool { return path == "by-setup" }))
	got := strings.Join(strings.Fields(p.Sh("shop", "git diff-tree -r --name-status HEAD "+s.Tree)), " ")
	if want := "A -n A a* D becomes-dir A becomes-dir/f A dir D dir/f M file D gone M hidden A linked D linked/f A staged"; got != want || !s.Dirty {
		t.Errorf("the snapshot differs by\n%s, want\n%s", got, want)
	}
	if after := p.Sh("w", state); after != before {
		t.Errorf("the worktree went from\n%s\nto\n%s", before, after)
	}
}

func TestSnapshotSeesAnEditThatChangesNeitherSizeNorTime(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", "git config core.trustctime false; git worktree add -q ../w")
	p.Sh("w", `echo old >a,b; touch -t 202001010000 a,b; git add a,b; git commit -qm old
		echo new >a,b; touch -t 202001010000 a,b ../shop/.git/worktrees/w/index`)
	if got := p.Sh("shop", "git show "+must(worktree(p).Snapshot(t.Context(), nil)).Tree+":a,b"); got != "new" {
		t.Errorf("the snapshot has %q", got)
	}
}

func TestSnapshotNamesWhatItCannotCarry(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", `git clone -q . ../part; for s in clean edited ahead; do git submodule -q add ../part $s; done; git commit -qm parts
		git worktree add -q ../w; cd ../w; git submodule -q update --init
		echo x >edited/file; git -C ahead commit -q --allow-empty -m x; git clone -q ../part inner`)
	got := must(worktree(p).Snapshot(t.Context(), nil)).Stranded
	want := []string{"the nested repository inner", "commits in the submodule ahead that are not pushed", "edits in the submodule edited"}
	if !slices.Equal(got, want) {
		t.Errorf("stranded = %q, want %q", got, want)
	}
}

func TestNothingFromAWorktreeRuns(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", `printf '#!/bin/sh\ntr a-z A-Z\n' >filter; chmod +x filter; echo '*.up filter=up' >.gitattributes; git add .; git commit -qm filter
		git worktree add -q ../w; git clone -q . ../other
		cd ../w; git clone -q ../other inner; git add inner 2>/dev/null
		git config core.hooksPath hooks; git config core.fsmonitor ./mark; git config filter.up.clean ./filter
		printf '#!/bin/sh\necho "$0" >>~/ran\n' >mark; chmod +x mark; mkdir hooks
		for f in filter hooks/post-checkout hooks/reference-transaction hooks/post-index-change; do cp mark $f; done
		git -C inner config filter.up.clean ~/w/mark; echo '* filter=up' >inner/.gitattributes; touch inner/file
		echo quiet >a.up; echo "gitdir: $HOME/other/.git" >.git`)
	p.Env = append(p.Env, "GIT_DIR="+p.Dir+"/other/.git", "GIT_CONFIG_PARAMETERS='core.hooksPath=hooks'")
	w := worktree(p)
	s := must(w.Snapshot(t.Context(), nil))
	must(0, w.CheckOutBranch(t.Context(), "next", s.Head))
	var stored strings.Builder
	if err := w.ReadFile(t.Context(), &stored, s.Tree, "a.up"); stored.String() != "QUIET\n" {
		t.Errorf("the user's filter gave %q, %v", stored.String(), err)
	}
	if ran := p.Sh(".", "touch ran; cat ran; git -C other branch --list next"); ran != "" {
		t.Errorf("these ran, or the other repository changed: %s", ran)
	}
}

func TestCommitNeedsNoNameAndAKeyOnlyToSign(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", `: >~/.gitconfig; git config user.useConfigOnly true; git config commit.gpgsign true; git config gpg.program false`)
	r := p.Open("shop")
	if id, err := r.Commit(t.Context(), git.Commit{Tree: "HEAD^{tree}", Sign: true}); err == nil || !strings.Contains(err.Error(), "commit.gpgsign") {
		t.Errorf("with no key, signing gave %q, %v", id, err)
	}
	id := must(r.Commit(t.Context(), git.Commit{Tree: "HEAD^{tree}", Parents: []string{"HEAD"}, Message: "--amend"}))
	if got := p.Sh("shop", "git log -1 --format='%an %s' "+id); got != "Ragtime --amend" {
		t.Errorf("the commit is %q", got)
	}
	if id := must(r.Resolve(t.Context(), "--all")); id != "" {
		t.Errorf("an option resolved to %s", id)
	}
}

func TestAllThatCanHoldUpABranchIsWatched(t *testing.T) {
	p := gittest.New(t)
	to := p.Sh("shop", `git switch -qc team/next; git worktree add -q --detach ../w; cd ../w
		mkdir -p a/b c; touch a/b/new c/not-committed; git add a; git commit -qm new; git rev-parse HEAD`)
	var got []string
	for _, folder := range p.Open("shop").PathsToWatch(t.Context(), "team/next", to) {
		got = append(got, strings.TrimPrefix(folder, p.Dir+"/"))
	}
	slices.Sort(got)
	const want = "shop shop/.git shop/.git/refs shop/.git/refs/heads shop/.git/refs/heads/team shop/.git/reftable shop/.git/worktrees/w shop/a shop/a/b shop/a/b/new"
	if strings.Join(got, " ") != want {
		t.Errorf("it watches %q", got)
	}
}

func TestEscapeGivesDistinctValidRefs(t *testing.T) {
	r, seen := gittest.New(t).Open("shop"), map[string]bool{}
	long := strings.Repeat("é.", 200)
	for _, text := range []string{"", ".", "a..b", "a.lock", "-x", "a/b", "a%2Fb", "@{1}", "a b~^:?*[\\", "a.", "\xff", "\xfe", "→", long, long + "x"} {
		name := git.Escape(text)
		if err := r.SetBranch(t.Context(), name, "HEAD"); err != nil || seen[name] {
			t.Errorf("%q became %q: %v", text, name, err)
		}
		seen[name] = true
	}
	if name := git.Escape("fix-v1.2_é"); name != "fix-v1.2_é" {
		t.Errorf("a plain name became %q", name)
	}
}

func TestOldGitIsNamed(t *testing.T) {
	p := gittest.New(t)
	p.Sh(".", `printf '#!/bin/sh\necho git version 2.34.1\n' >git; chmod +x git`)
	t.Setenv("PATH", p.Dir)
	if _, err := git.Version(t.Context()); err == nil || !strings.Contains(err.Error(), "2.34.1, and worktrees and landing need git 2.38") {
		t.Errorf("got %v", err)
	}
}

func TestAChangedSettingCountsAtOnce(t *testing.T) {
	p := gittest.New(t)
	p.Env = append(p.Env, "GIT_CONFIG_NOSYSTEM=1")
	for i, change := range []string{":", "git config filter.a.clean a", "git config --global filter.b.clean b"} {
		p.Sh("shop", change+"; touch -t 202001010000 .git/config ~/.gitconfig")
		for range 2 {
			if got := p.Open("shop").FilterCommands(); len(got) != i {
				t.Errorf("after %s, the filters are %q", change, got)
			}
		}
	}
}

func TestTheUsersOwnVariablesHold(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", `mv ~/.gitconfig ~/dotfile; echo '*.private' >~/ignores; touch a.private; git config i18n.logOutputEncoding ISO-8859-1`)
	p.Env = append(p.Env, "GIT_CONFIG_GLOBAL="+p.Dir+"/dotfile", "GIT_AUTHOR_NAME=Ann", "GIT_GLOB_PATHSPECS=1",
		"GIT_CONFIG_COUNT=2", "GIT_CONFIG_KEY_1=core.excludesFile", "GIT_CONFIG_VALUE_1="+p.Dir+"/ignores")
	r := p.Open("shop")
	s := must(r.Snapshot(t.Context(), nil))
	id := must(r.Commit(t.Context(), git.Commit{Tree: s.Tree, Message: "Café"}))
	if c := must(r.Log(t.Context(), git.Range{Tips: []string{id}}))[0]; s.Dirty || c.Subject != "Café" || c.Author != "Ann <test@example.invalid>" {
		t.Errorf("%+v became %+v", s, c)
	}
}

func TestAFileAsGitWroteItIsNoChange(t *testing.T) {
	p := gittest.New(t)
	p.Sh("shop", `printf 'a\r\n' | tee same.bat >edited.bat; printf 'a\r\nb\n' >mixed.bat; echo plain >early.up; git add .; git commit -qm early
		printf '*.bat text eol=crlf\n*.up filter=up\n' >.gitattributes; git add .gitattributes; git commit -qm attributes
		git config filter.up.clean 'tr a-z A-Z'; git worktree add -q ../w; cd ../w; printf 'b\r\n' >edited.bat; touch -t 202001010000 *`)
	w := worktree(p)
	if got := must(w.ChangedPaths(t.Context(), "HEAD", must(w.Snapshot(t.Context(), nil)).Tree)); !slices.Equal(got, []string{"edited.bat"}) {
		t.Errorf("changed: %q", got)
	}
}

func TestALookStoresNothingInTheRepository(t *testing.T) {
	p := gittest.New(t)
	const stored = "find .git -type f | sort"
	before := p.Sh("shop", "echo new >new;"+stored)
	r := must(p.Open("shop").StoringIn(t.TempDir()))
	s := must(r.Snapshot(t.Context(), nil))
	if size := must(r.Diffstat(t.Context(), s.Head, s.Tree)); size.Added != 1 || p.Sh("shop", stored) != before {
		t.Errorf("it saw %+v, and left\n%s", size, p.Sh("shop", stored))
	}
	if _, err := r.Stage(t.Context(), nil); err == nil {
		t.Error("the index can name what is about to be deleted")
	}

	p.Sh("shop", "echo staged >file; git add file")
	s = must(r.Snapshot(t.Context(), nil))
	must(0, r.Keep(t.Context(), s.Tree, s.Head))
	p.Sh("shop", "git reset -q --hard; git gc -q --prune=now")
	if size, err := r.Diffstat(t.Context(), s.Head, s.Tree); size.Added != 2 {
		t.Errorf("after git gc, what was kept is %+v: %v", size, err)
	}
}
