package team

import (
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

const taker = "agents: [{name: w, worktree: true, run: ls >~/files; rt task next --wait; cat}]"

func at(r *rig.Rig, dir string) *rig.Rig {
	in := *r
	in.Dir += "/" + dir
	return &in
}

func TestATeamWorksFromAnyCheckout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ layout, root string }{
		"linked":    {"git -C source worktree add -q ../here", "source"},
		"dot-bare":  {"git clone -q --bare source .x/.bare; echo gitdir: ./.bare >.x/.git; git -C .x worktree add -q ../here", ".x"},
		"submodule": {"git init -q outer; git -C outer -c protocol.file.allow=always submodule -q add ~/source in; git -C outer/in worktree add -q ~/here", "outer/in"},
		"separate":  {"git clone -q --separate-git-dir store source here", "here"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			repository(r, "source")
			r.Sh(c.layout + "; cd here; touch only-here; git add .; git commit -qm here")
			here := at(r, "here")
			team(here, taker)
			add(here, "a")
			here.Run("up")
			equal(t, "project", awaitTask(here, "a", "active").Project, r.Dir+"/"+c.root)
			equal(t, "what the worker started with", r.Sh("cat files"), "only-here")
			contains(t, here.Run("up"), "w is running already")
			contains(t, here.Run("down"), "w stopped\nremoved")
		})
	}
}

func TestARenamedProjectGoesOn(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	shop := repository(r, "shop")
	team(shop, "agents: [{name: w, worktree: true, run: cat}]")
	shop.Run("up")
	r.Write("shop.worktrees/w/notes.log", "work\n")
	shop.Run("down")
	add(shop, "a")
	r.Sh("mv shop store")
	store := at(r, "store")
	r.Write("team.yaml", "agents: [{name: w, worktree: true, run: cat}]")
	contains(t, store.Run("up", "../team.yaml"), "rt moved-from "+shop.Dir)
	equal(t, "the worktree", r.Sh("cd shop.worktrees/w; cat notes.log; git branch --show-current"), "work\nrt/w")
	contains(t, store.Run("moved-from", "../shop"), "tasks moved: 1")
	equal(t, "project", tasks(store)["a"].Project, store.Dir)
	contains(t, store.Run("up"), "w is running already") // trusted as before
}
