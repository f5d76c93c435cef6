package worktree

import (
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/home"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestAWorktreeBelongsToOneHome(t *testing.T) {
	p := newPlace(t)
	p.ensure("w", "")
	p.Sh(".", "mkdir second")
	second := must(Open(t.Context(), home.Home(p.Dir+"/second"), p.Dir+"/shop", p.Env))
	_, shared := second.Ensure(t.Context(), "w", Setup{})
	_, discarded := second.Discard(t.Context(), "w")
	wantError(t, shared, "belongs to the home "+p.Dir+"/.ragtime")
	wantError(t, discarded, "belongs to the home")
	if _, err := second.Make(t.Context(), "w", "", Setup{}); !errors.Is(err, ErrTaken) || len(second.Trees(t.Context())) > 0 {
		t.Errorf("the second home sees it, or got %v", err)
	}
	p.Sh(".", "rm -r .ragtime")
	must(second.Tree(t.Context(), "w"))
	if p.Sh(".", "mkdir .ragtime"); len(p.project("shop").Trees(t.Context())) > 0 {
		t.Error("a new home in the first one's place has taken it back")
	}
}

func TestAWorktreeIsAsPrivateAsItsProject(t *testing.T) {
	for mode, want := range map[string]string{"700": "drwx------", "750": "drwxr-x---", "711": "drwx--x--x", "755": "drwxr-xr-x"} {
		t.Run(mode, func(t *testing.T) {
			p := newPlace(t)
			p.Sh(".", "mkdir -m 755 shop.worktrees; chmod "+mode+" shop")
			p.ensure("w", "")
			p.expect(".", "ls -ld shop.worktrees | cut -c1-10", want)
		})
	}
}

func TestAWorktreeInUseIsNotRemoved(t *testing.T) {
	p := newPlace(t)
	w := p.ensure("w", "")
	job := exec.Command("sleep", "600")
	job.Dir = w.Top
	must(0, job.Start())
	_, err := w.Remove(t.Context())
	_, _ = job.Process.Kill(), job.Wait()
	wantError(t, err, fmt.Sprintf("(process %d) is running in it", job.Process.Pid))
	must(w.Remove(t.Context()))
}

func TestNoIncludedLinkDanglesOrLeadsToTheUsersFiles(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", `mkdir -p ~/vault/certs deps/bin; echo a >~/vault/a; echo key >~/vault/certs/key; ln -s ~/vault/certs ~/vault/certs/loop; echo tool >deps/tool
		printf '*.log\ndeps\n!unlisted.log\n' >.worktreeinclude; echo unlisted >unlisted.log; ln -s ../tool deps/bin/tool
		ln -s ../vault/a relative.log; ln -s ~/vault/certs folder.log; ln -s $PWD/file tracked.log; ln -s unlisted.log other.log; ln -s nowhere none.log; ln -s .. up.log; ln -s / root.log`)
	w := p.ensure("w", "")
	p.expect("shop.worktrees/w", "echo $(cat *.log/key relative.log tracked.log other.log deps/bin/tool; find . -type l | sort; ls *.log -d | grep -c .)",
		"key a one unlisted tool ./deps/bin/tool ./folder.log/loop ./tracked.log 4")
	p.Sh("shop.worktrees/w", ": >.gitignore; echo x | tee relative.log tracked.log other.log folder.log/loop/key")
	p.expect("shop", "echo $(cat relative.log tracked.log other.log folder.log/key)", "a one unlisted key")
	if got := p.changed(w); got != ".gitignore file" {
		t.Errorf("changed: %s", got)
	}
}

func TestWhatSetupWroteIsKnownByItsContents(t *testing.T) {
	p := newPlace(t)
	w := p.ensure("w", "echo token >rewritten; echo token >replaced")
	p.Sh("shop.worktrees/w", "git stash -qu; git stash pop -q; echo agent >replaced; touch -t 202001010000 replaced")
	if got := p.changed(w); got != "replaced" {
		t.Errorf("changed: %s", got)
	}
}

func TestARestoreCanBeTriedAgain(t *testing.T) {
	p := newPlace(t)
	p.ensure("w", "")
	p.Sh("shop.worktrees/w", "echo work >new")
	must(p.project("shop").Discard(t.Context(), "w"))
	_, err := p.project("shop").Restore(t.Context(), "w", p.setup("false"))
	wantError(t, err, "exit status 1")
	must(p.project("shop").Restore(t.Context(), "w", p.setup("true")))
	p.expect("shop.worktrees/w", "git status --short; git for-each-ref refs/rt", "?? new")
}

func TestABranchInTheWayIsNamed(t *testing.T) {
	p := newPlace(t)
	p.Sh("shop", "git branch rt")
	_, err := p.project("shop").Ensure(t.Context(), "w", Setup{})
	wantError(t, err, "git branch -m rt NEW")
}

func TestAnUnlockedRepositoryGivesUnlockedWorktrees(t *testing.T) {
	if _, err := exec.LookPath("git-crypt"); err != nil {
		need.Missing(t, "git-crypt")
	}
	p := newPlace(t)
	p.Sh("shop", "git-crypt init; echo 'secret filter=git-crypt' >.gitattributes; echo plain >secret; git add .; git commit -qm secret")
	w := p.ensure("w", "")
	p.expect("shop.worktrees/w", "cat secret; touch secret; git status --short; echo other >secret", "plain")
	p.expect("shop", "git cat-file blob "+must(w.Snapshot(t.Context())).Tree+":secret | tr -d '\\0' | head -c 8", "GITCRYPT")
}

func TestAPortIsTakenOnAnyAddress(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0", "0.0.0.0:0"} {
		listener, err := net.Listen("tcp", address)
		if err != nil && strings.HasPrefix(address, "[") { // there may be no IPv6
			continue
		}
		if port := must(listener, err).Addr().(*net.TCPAddr).Port; !listening(port) {
			t.Errorf("a server on %s was missed", listener.Addr())
		}
		listener.Close()
	}
}

func TestAnyFolderOfAWorktreeHasItsPort(t *testing.T) {
	p := newPlace(t)
	w := p.ensure("w", "mkdir deps")
	if inside, outside := PortAt(w.project.home, w.Top+"/deps"), PortAt(w.project.home, p.Dir+"/shop"); inside != w.Port || outside != 0 {
		t.Errorf("with %d as its port, it has %d and the user's checkout %d", w.Port, inside, outside)
	}
}
