package project_test

import (
	"strings"
	"testing"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/git/gittest"
	"ragtime/cmd/repo/project"
)

func TestARepositoryIsOneProjectInAnyLayout(t *testing.T) {
	p := gittest.New(t)
	p.Sh(".", `git -C shop worktree add -q ../feature; mkdir -p shop/.ragtime/rules
		git -C shop worktree add -q ../own; mkdir -p own/.ragtime; touch own/.ragtime/team.yaml
		git -C shop worktree add -q ../ours; echo ~/own >shop/.git/worktrees/ours/ragtime-checkout; mkdir -p ours/.ragtime/rules
		git clone -q --bare shop dot/.bare; echo 'gitdir: ./.bare' >dot/.git; git -C dot worktree add -q main; mkdir -p dot/main/.ragtime/rules
		git clone -q --bare shop plain.git; git -C plain.git worktree add -q ../plain-1
		git clone -q --separate-git-dir store shop apart; git -C apart worktree add -q ../apart-1
		git init -q outer; git -C outer submodule -q add ~/shop 'in #1'; git -C 'outer/in #1' worktree add -q ~/inner-1`)
	h := home.Home(p.Dir + "/.ragtime")
	for _, c := range []struct{ dir, root, files string }{
		{"shop", "shop", "shop"},
		{"feature", "shop", "shop"},
		{"own", "shop", "own"},
		{"ours", "shop", "own"},
		{"dot", "dot", ""},
		{"dot/main", "dot", "dot/main"},
		{"plain-1", "plain.git", ""},
		{"apart", "apart", ""},
		{"apart-1", "apart", ""},
		{"outer/in #1", "outer/in #1", ""},
		{"inner-1", "outer/in #1", ""},
	} {
		place := project.At(h, p.Dir+"/"+c.dir)
		got := strings.ReplaceAll(place.Root+"|"+place.Files(h), p.Dir+"/", "")
		if want := c.root + "|" + c.files; got != want {
			t.Errorf("root and files of %s = %s, want %s", c.dir, got, want)
		}
	}
}
