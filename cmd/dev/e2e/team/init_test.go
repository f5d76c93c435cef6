package team

import (
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

// newMakeProject is a repository that make tests, on a feature's branch.
func newMakeProject(t *testing.T) *rig.Rig {
	t.Parallel()
	r := rig.New(t)
	r.Sh(`mkdir shop; cd shop; git init -qb main; printf 'test:\n\ttrue\n' >Makefile; git add .; git commit -qm Start; git switch -qc feature`)
	r.Dir += "/shop"
	return r
}

func TestInitWritesATeamThatStarts(t *testing.T) {
	r := newMakeProject(t)
	r.Fails(1, "no agent CLI is installed.*--run", "init", "--yes")
	r.Sh("git remote add origin ../nowhere.git")
	shown := r.Run("init", "--yes", "--run", "cat")
	for _, line := range []string{"branch: main", "check: make test", "via: local", "worktree: true", "It is trusted"} {
		contains(t, shown, line)
	}
	r.Run("up")
	r.Fails(1, "is there already", "init", "--yes", "--run", "cat")
}

func TestInitAsksAboutTheRemoteAndAboutTrust(t *testing.T) {
	r := newMakeProject(t)
	r.Sh("git remote add origin ../nowhere.git")
	r.Fails(1, "there was no answer", "init", "--run", "cat")
	contains(t, r.Exec("p\nPush\nn\n", "rt", "init", "--run", "cat").Stdout, "via: push")
	r.Fails(1, "rt trust", "up")
}

func TestInitTrustsNoRulesUnasked(t *testing.T) {
	r := newMakeProject(t)
	r.Write(".ragtime/rules/theirs.yaml", "name: theirs\n")
	contains(t, r.Run("init", "--yes", "--run", "cat"), "not trusted")
	r.Fails(1, "rt trust", "up")
}

func TestInitTrustsNothingThatCameWhileItAsked(t *testing.T) {
	r := newMakeProject(t)
	for _, change := range []string{"echo '# more' >>.ragtime/team.yaml", "mkdir .ragtime/rules; echo 'name: late' >.ragtime/rules/late.yaml"} {
		r.Sh(`rm -rf .ragtime; : >../said; { until grep -q 'Trust it' ../said; do sleep 0.05; done; ` + change + `; echo yes; } | rt init --run cat >>../said`)
		contains(t, r.Sh("cat ../said"), "not trusted")
		r.Fails(1, "rt trust", "up")
	}
}

func TestAMisnamedTeamFileIsRefused(t *testing.T) {
	r := newMakeProject(t)
	r.Write(".ragtime/team.yml", "land: {check: make test}\n")
	for _, command := range []string{"init --yes --run cat", "trust", "up"} {
		r.Fails(1, `team\.yml is not read`, strings.Fields(command)...)
	}
}

func TestATaskIsEditedAndDeletedByItsID(t *testing.T) {
	r := newMakeProject(t)
	r.Run("task", "add", "Cart", "--body", "In cents.", "--needs", "login", "--state", "pending")
	r.Run("task", "edit", "cart", "--priority", "high", "--needs", "")
	r.Sh(`printf '%s\n' 'text=$(sed s/Cart/Basket/ "$1"); echo "$text" >"$1"' >../editor; EDITOR='sh ../editor' rt task edit cart`)
	got := rig.JSON[struct {
		Title, Body, Priority string
		Needs                 []string
	}](r, "task", "show", "cart", "--json")
	equal(t, "the task", got.Title+got.Body+got.Priority+strings.Join(got.Needs, ""), "BasketIn cents.high")
	r.Fails(2, "--title is empty", "task", "edit", "cart", "--title", "")
	r.Run("task", "edit", "cart", "--body", "")
	equal(t, "the body", rig.JSON[struct{ Body string }](r, "task", "show", "cart", "--json").Body, "")
	r.Fails(1, `no task "other"`, "task", "rm", "other", "cart")
	equal(t, "tasks", len(tasks(r)), 0)
}

func TestAnItemIsKnownWithinItsPlan(t *testing.T) {
	r := newMakeProject(t)
	r.Sh(`for plan in a b; do echo '- [ ] Write tests' >$plan.md; done`)
	equal(t, "ids", r.Run("task", "import", "a.md", "b.md"), "write-tests\nwrite-tests-2")
	equal(t, "ids of another plan in a pipe", r.Sh(`printf '# Mail\n- [ ] Write tests' | rt task import -`), "write-tests-3")
	equal(t, "ids after a move", r.Sh(`cd ..; mv shop store; cd store; rt moved-from ../shop >&2; rt task import a.md; cd ..; mv store shop`), "")
}

func TestAPlanThatIsWrittenOverAnotherLosesNoStep(t *testing.T) {
	r := newMakeProject(t)
	r.Write("plan.md", "# Cart\n- [ ] Write tests\n")
	r.Run("task", "import", "plan.md")
	r.Write("plan.md", "# Mail\n- [ ] Send\n- [ ] Write tests\n")
	r.Fails(1, "--plan new", "task", "import", "plan.md")
	equal(t, "ids of the new plan", r.Run("task", "import", "plan.md", "--plan", "new"), "send\nwrite-tests-2")
	r.Write("plan.md", "# Post\n- [ ] Send\n")
	equal(t, "ids with only a new title", r.Run("task", "import", "plan.md", "--plan", "same"), "")
	r.Write("plan.md", "# Mail, second draft\n- [ ] Send\n- [ ] Write tests\n- [ ] Bounce\n")
	equal(t, "ids of the renamed plan", r.Run("task", "import", "plan.md", "--plan", "same"), "bounce")
	equal(t, "ids the next time", r.Run("task", "import", "plan.md"), "")
}

func TestTheSameWordsUnderAnotherHeadingMayBeAnotherTask(t *testing.T) {
	r := newMakeProject(t)
	r.Write("plan.md", "## Setup\n- [ ] Branch\n## Login\n- [ ] Write tests\n")
	r.Run("task", "import", "plan.md")
	r.Write("plan.md", "## Setup\n- [ ] Branch\n## Billing\n- [ ] Write tests\n")
	r.Fails(1, "plan.md:4: .*--plan new", "task", "import", "plan.md")
	equal(t, "ids of the same plan", r.Run("task", "import", "plan.md", "--plan", "same"), "")
	equal(t, "ids of a new plan", r.Run("task", "import", "plan.md", "--plan", "new"), "branch-2\nwrite-tests-2")
	equal(t, "ids the second time", r.Run("task", "import", "plan.md", "--plan", "new"), "")
}

func TestARenumberedPlanAddsOnlyWhatIsNew(t *testing.T) {
	r := newMakeProject(t)
	r.Write("plan.md", "## 1. Build\n- [ ] 1.1 API\n- [ ] 1.2 UI (depends on 1.1)\n- [ ] 1.3 Test\n")
	r.Run("task", "import", "plan.md")
	r.Write("plan.md", "## 2. Build\n- [ ] 2.1 Schema\n- [ ] 2.2 API\n- [ ] 2.3 UI (depends on 2.2)\n- [ ] 2.4 Docs (depends on 2.2)\n")
	r.Fails(1, `plan.md:3: "2.2 API" was imported with another number`, "task", "import", "plan.md") // as "Q2 report" is after "Q1 report"
	equal(t, "ids", r.Run("task", "import", "plan.md", "--plan", "same"), "2-1-schema\n2-4-docs-depends-on-2-2")
	contains(t, r.Run("task", "show", "2-4-docs-depends-on-2-2"), "waiting on 1-1-api")
	r.Write("plan.md", "## 1. Build\n- [ ] 1.2 Test\n- [ ] 1.3 Test\n")
	equal(t, "ids where only the label tells items apart", r.Run("task", "import", "plan.md"), "1-2-test")
}

func TestTaskFilesKeepTheirDependencies(t *testing.T) {
	r := newMakeProject(t)
	r.Write("backlog/shop-1 - Schema.md", "---\nid: SHOP-1\ntitle: Schema\nstatus: Done\n---\n")
	r.Write("backlog/shop-2 - Cart.md", "---\nid: SHOP-2\ntitle: Cart\nstatus: To Do\ndependencies: [SHOP-1, task-03, SHOP-4]\n---\n")
	r.Write("backlog/shop-3 - Tax.md", "---\nid: SHOP-3\ntitle: Tax\nstatus: To Do\nreporter: @ann # for now\n---\n")
	r.Write("backlog/readme.md", "# Tasks\n")
	equal(t, "ids", r.Run("task", "import", "backlog"), "shop-2\nshop-3")
	equal(t, "needs", strings.Join(rig.JSON[struct{ Needs []string }](r, "task", "show", "shop-2", "--json").Needs, " "), "shop-3 shop-4")
	equal(t, "ids the second time", r.Run("task", "import", "backlog/shop-3 - Tax.md"), "")
}

func TestTaskFilesWaitForNothingCompletedOrOfAnotherProject(t *testing.T) {
	r := newMakeProject(t)
	r.Sh(`mkdir ../mail; cd ../mail; git init -q; rt task add Other --id task-2`)
	r.Write("backlog/completed/task-1 - Schema.md", "---\nid: TASK-1\ntitle: Schema\nstatus: Done\n---\n")
	r.Write("backlog/tasks/task-4 - Cart.md", "---\nid: TASK-4\ntitle: Cart\nstatus: To Do\ndependencies: [TASK-1, TASK-2, TASK-3]\n---\n")
	said := r.Sh(`rt task import backlog/tasks 2>&1`)
	contains(t, said, "no need is made of task-2")
	contains(t, said, "needs task-3, which is not here")
	equal(t, "needs", strings.Join(rig.JSON[struct{ Needs []string }](r, "task", "show", "task-4", "--json").Needs, " "), "task-3")
}

func TestWhatIsNearlyNamedRightIsNotIgnored(t *testing.T) {
	r := newMakeProject(t)
	for name, command := range map[string]string{
		".ragtime/rule/a.yaml": "trust", ".ragtime/rules.yaml": "rules check", ".ragtime/rules/a.ymal": "rules check",
		"ragtime/team.yaml": "trust", ".ragtime.yaml": "trust",
		".worktree-include": "sh new --worktree", ".worktreeinclude.txt": "sh new --worktree",
	} {
		r.Write(name, "name: a\n")
		if got := r.Try(strings.Fields(command)...); got.Code == 0 || !strings.Contains(got.Stdout+got.Stderr, "is not read") {
			t.Errorf("with %s, rt %s gives %+v", name, command, got)
		}
		r.Sh("rm -rf .ragtime ragtime " + name)
	}
}
