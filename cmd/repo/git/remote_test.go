package git_test

import (
	"errors"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/git/gittest"
)

var originMain = git.RemoteBranch{Remote: "origin", Branch: "main"}

func withRemote(t *testing.T) gittest.Place {
	p := gittest.New(t)
	p.Sh("shop", `git init -q --bare ../origin.git; git remote add origin "file://$HOME/origin.git"; git push -qu origin main`)
	return p
}

func TestTheChoiceOfRemote(t *testing.T) {
	p := gittest.New(t)
	r := p.Open("shop")
	for _, c := range []struct{ after, named, upstream, push string }{
		{":", "", "has no remote", "has no remote"},
		{"git remote add a /a", "", "a/main", "a"},
		{"git remote add b.c /b", "", "nothing says which", "nothing says which"},
		{"git config branch.main.remote b.c; git config branch.main.merge refs/heads/trunk", "", "b.c/trunk", "b.c"},
		{"git remote add origin /o", "a", "a/main", "origin"},
		{"git config remote.pushDefault a", "typo", "no remote typo, only a, b.c, origin", "a"},
	} {
		p.Sh("shop", c.after)
		if b, err := r.Upstream(t.Context(), "main", c.named); err == nil && b.String() != c.upstream || err != nil && !strings.Contains(err.Error(), c.upstream) {
			t.Errorf("after %s, the upstream is %v (%v), want %s", c.after, b, err, c.upstream)
		}
		if remote, err := r.PushRemote(t.Context(), "main"); err == nil && remote != c.push || err != nil && !strings.Contains(err.Error(), c.push) {
			t.Errorf("after %s, the push remote is %v (%v), want %s", c.after, remote, err, c.push)
		}
	}
}

func TestAPushMovesABranchOnlyForwardFromWhereItWasSeen(t *testing.T) {
	p := withRemote(t)
	commits := strings.Fields(p.Sh("shop", `for n in 2 3; do git commit -q --allow-empty -m $n; done; git rev-list --reverse HEAD
		printf '#!/bin/sh\nexit 1' >.git/hooks/pre-push; chmod +x .git/hooks/pre-push`))
	r, ctx := p.Open("shop"), t.Context()
	expect := func(what string, ok bool, err error, tip string) {
		t.Helper()
		if now, unread := r.Fetch(ctx, originMain); !ok || now != tip || unread != nil {
			t.Fatalf("%s: %v; the branch is at %s (%v), want %s", what, err, now, unread, tip)
		}
	}
	err := r.Push(ctx, originMain, commits[1], commits[2])
	expect("over a rewound branch", errors.Is(err, git.ErrMoved), err, commits[0])
	err = r.Push(ctx, originMain, "", commits[1])
	expect("as a new branch", errors.Is(err, git.ErrMoved), err, commits[0])
	err = r.AsUser().Push(ctx, originMain, commits[0], commits[1])
	expect("past the user's hook", err != nil, err, commits[0])
	for range 2 {
		err = r.Push(ctx, originMain, commits[0], commits[1])
		expect("forward", err == nil, err, commits[1])
	}
	err = r.Push(ctx, originMain, commits[1], commits[0])
	expect("backward", err != nil, err, commits[1])

	p.Sh("origin.git", `printf '#!/bin/sh\necho main is protected; exit 1' >hooks/pre-receive; chmod +x hooks/pre-receive`)
	err = r.Push(ctx, originMain, commits[1], commits[2])
	refusal, refused := errors.AsType[*git.RefusedError](err)
	expect("to a protected branch", refused && refusal.Words == "main is protected (pre-receive hook declined)", err, commits[1])

	p.Sh("origin.git", "rm hooks/pre-receive; git symbolic-ref HEAD refs/heads/other")
	err = r.Push(ctx, originMain, commits[1], "")
	expect("deleting", err == nil, err, "")
}

func TestAnUnattendedPushUploadsLFSObjects(t *testing.T) {
	need.Programs(t, "git-lfs")
	p := withRemote(t)
	from := p.Sh("shop", "git rev-parse HEAD")
	to := p.Sh("shop", `git lfs install >/dev/null; mkdir art; cd art; git lfs track '*.bin' >/dev/null; echo pixels >a.bin
		git add .; git commit -qm art; git rev-parse HEAD`)
	if err := p.Open("shop").Push(t.Context(), originMain, from, to); err != nil {
		t.Fatal(err)
	}
	if got := p.Sh(".", `git clone -q "file://$HOME/origin.git" fresh; cat fresh/art/a.bin`); got != "pixels" {
		t.Errorf("a fresh clone has %q", got)
	}
}
