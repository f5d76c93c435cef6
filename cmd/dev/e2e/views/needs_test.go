package views_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/mux/attention"
)

func (u user) wantNeeds(kinds string) {
	u.T.Helper()
	rig.Matches(u.T, `\A`+kinds+`\z`, func() string {
		var got []string
		for _, item := range rig.JSON[[]attention.Item](u.Rig, "needs", "--json") {
			got = append(got, string(item.Kind))
		}
		return strings.Join(got, " ")
	})
}

func TestTheListOfNeedsPreviewsEachAndLosesItWithItsCause(t *testing.T) {
	u := attach(t)
	u.Run("sh", "new", "--name", "bob", "--", "sh", "-c", `for id in a b; do
		echo '{"notes": "no key for '$id'"}' | rt fs write tasks/active/$id.json; rt task move $id blocked; done; cat`)
	u.wantNeeds("waiting waiting")
	ann := u.startAgent("ann")
	ann.hook("PermissionRequest", removeBuild)
	u.wantNeeds("dialog waiting waiting")
	u.Keys("C-b", "N")
	u.Wait(`▸ ! dialog +ann is waiting.*\n.*bob moved task a to blocked(?s:.*)screen of ann`)
	ann.hook("PostToolUse", removeBuild)
	u.Wait(`▸ ■ waiting +bob moved task a(?s:.*)tasks/blocked/a.json`)
	u.Keys("x")
	u.wantNeeds("waiting")

	u.Run("stop")
	u.Run("start")
	u.wantNeeds("waiting")
	u.Run("task", "move", "b", "inbox")
	u.wantNeeds("")
}

func TestADialogGetsTheWholeOfASmallScreenUntilItIsAnswered(t *testing.T) {
	u := attach(t)
	ann := u.startAgent("ann")
	u.Run("pane", "split", "right", "--pane", "ann")
	hasColumns := func(holds func(int) bool) {
		t.Helper()
		rig.Eventually(t, "its size", func() bool { return holds(rig.JSON[struct{ Cols int }](u.Rig, "sh", "capture", "ann", "--json").Cols) })
	}
	ann.hook("PermissionRequest", removeBuild)
	u.Wait(`1 needs you`)
	u.Keys("C-b", "!")
	hasColumns(func(cols int) bool { return cols == 80 })
	ann.hook("PostToolUse", removeBuild)
	hasColumns(func(cols int) bool { return cols < 40 })
	u.Wait(`AGENTS`)
}

func TestTheManualsRecipePushesTextAsText(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(need.Root(), "docs", "recipes.md"))
	rig.Check(t, err)
	r := rig.New(t)
	r.Write(r.Home+"/rules/phone.yaml", regexp.MustCompile("(?s)```yaml\n(name: phone.*?)```").FindStringSubmatch(string(page))[1])
	r.Write("bin/push", "#!/bin/sh\ncat >>~/pushed\n")
	const text = "-n $(touch owned) `touch owned` '; \"@file\" %s \\n"
	r.Run("sh", "new", "--name", "ann", "--", "sh", "-c", `rt send human -- "$0"; cat`, text)
	rig.Matches(t, `\Aann: `+regexp.QuoteMeta(text)+`\z`, func() string { return r.TrySh("cat ~/pushed").Stdout })
}

func TestTheSidebarShowsAnAgentsBranchAndWorkAndStoresNothingInGit(t *testing.T) {
	t.Parallel()
	need.Programs(t, "git")
	r := rig.New(t)
	r.Sh("git init -qb topic shop; cd shop; seq 3 >a; touch same; git add .; git -c user.name=A -c user.email=a@example.com commit -qm a")
	r.Dir = filepath.Join(r.Dir, "shop")
	u := attachTo(r)
	ann := u.startAgent("ann")
	u.Wait(`AGENTS +shop.*\n ● ann.*\n +topic +│`)
	objects := r.Sh("seq 2 >a; seq 5 >new; touch -t 200101010000 same; git count-objects")
	ann.hook("Stop", `"stop_hook_active":false`)
	u.Wait(`◆ ann +finished.*\n +topic +\+5 -1`)
	if now := r.Sh("git count-objects"); now != objects {
		t.Errorf("the repository had %s, and has %s", objects, now)
	}
	u.Keys("C-b", "!")
	u.Wait(`○ ann +idle`)
}
