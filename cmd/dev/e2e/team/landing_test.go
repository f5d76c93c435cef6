package team

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/twelve"
)

// workerLoop runs ~/work on each task, in the worker's worktree.
const workerLoop = `while task=$(rt task next --wait); do
	id=$(printf '%s\n' "$task" | jq -r .id)
	. ~/work
	mv "$RAGTIME_FS/tasks/active/$id.json" "$RAGTIME_FS/tasks/done/"
done`

// landingTeam returns a repository whose three workers land on main, if ~/check passes.
func landingTeam(t *testing.T, work, check string) (user, shop *rig.Rig) {
	t.Parallel()
	need.Programs(t, "jq")
	user = rig.Mounted(t)
	user.Write("worker", workerLoop)
	user.Write("work", work)
	user.Write("check", check)
	shop = repository(user, "shop")
	team(shop, "land: {branch: main, check: sh -e ~/check}\nagents: [{name: w, count: 3, run: sh ~/worker, worktree: true}]")
	return user, shop
}

func crashAndResume(r *rig.Rig) {
	r.PowerCut()
	r.Run("start")
	r.Run("up")
}

func TestTwelveTasksLandThoughAllThatCanGoesWrong(t *testing.T) {
	t.Parallel()
	need.Programs(t, "jq")
	user := rig.Mounted(t)
	user.Write("worker", `while task=$(rt task next --wait); do
		set -- $(printf '%s\n' "$task" | jq -r '.id, .attempts // 0, .returned.reason // ""')
		sh ~/work "$@"
		if [ "$1 $2" = '`+twelve.Fatal+` 0' ]; then sleep 600; fi
		mv "$RAGTIME_FS/tasks/active/$1.json" "$RAGTIME_FS/tasks/done/"
	done`)
	twelve.Land(repository(user, "shop"), twelve.Team{
		Agents: "[{name: w, count: 3, run: sh ~/worker, worktree: true}]", Start: func() rig.Result { return user.Try("start") }, Welcome: func() {},
	})
}

func TestCrashesAtRandomMomentsLandEachTaskOnceAndLoseNoWork(t *testing.T) {
	const count, crashes = 12, 14
	user, r := landingTeam(t, `line=$id-$$-$(wc -l <~/ledger | tr -d ' '); echo $line >>$id.txt; echo $line >>~/ledger`, "true")
	user.Write("ledger", "")
	r.Run("up")
	random, seen := rand.New(rand.NewPCG(1911, 1917)), map[string]bool{}
	var ids []string
	for crash := range max(count, crashes) {
		if len(ids) < count {
			ids = append(ids, fmt.Sprintf("t%02d", crash))
			add(r, ids[crash])
		}
		// Each step in git is a job, so this is some way into one of the next few.
		steps := len(seen) + 1 + random.IntN(6)
		rig.Eventually(t, "some steps", func() bool {
			jobs, _ := filepath.Glob(r.Home + "/jobs/*")
			for _, job := range jobs {
				seen[job] = true
			}
			finished, _ := os.ReadDir(r.FS("tasks", "done"))
			return len(seen) >= steps || len(finished) == len(ids)
		})
		crashAndResume(r)
	}
	for _, id := range ids {
		equal(t, "tries lost by "+id, awaitTask(r, id, "done").Attempts, 0)
	}
	equal(t, "landed", fmt.Sprint(twelve.Landed(r, "main")), fmt.Sprint(ids))
	equal(t, "the checkout", r.Sh("git status --porcelain -uno"), "")
	r.Run("down")
	kept := r.Sh("git grep -h . $(git for-each-ref --format='%(refname)' refs/heads) --")
	for line := range strings.Lines(read(user.Dir + "/ledger")) {
		contains(t, kept+"\n", line)
	}
}

func TestAfterARestartEachWorkerGoesOnWithItsOwnTask(t *testing.T) {
	user, r := landingTeam(t, `echo "$RAGTIME_SESSION" >>$id.txt; echo "$id $(cat $id.txt | xargs)" >>~/ledger; [ $id = a ] || sleep 600`, "true")
	r.Run("up")
	for _, id := range []string{"a", "b", "c"} {
		add(r, id)
	}
	awaitTask(r, "a", "done")
	rig.Eventually(t, "three starts", func() bool { return strings.Count(read(user.Dir+"/ledger"), "\n") == 3 })
	before := tasks(r)
	r.Run("stop")
	r.Run("up")
	for _, id := range []string{"b", "c"} {
		rig.Matches(t, fmt.Sprintf("^%s %s %[2]s$", id, before[id].Owner), func() string { return read(user.Dir + "/ledger") })
	}
}

func TestTheDefaultTargetFollowsTheUserOnlyWhenNothingIsLost(t *testing.T) {
	t.Parallel()
	r := repository(rig.Mounted(t), "shop")
	team(r, "land: {branch: nowhere}")
	r.Fails(1, `team.yaml:1: there is no branch nowhere to land on`, "up")
	r.Write("../puppet", puppetLoop)
	team(r, "land: {review: true}\nagents: [{name: w, run: sh ~/puppet, worktree: true}]")
	contains(t, r.Run("up"), "work lands on rt/landed once you approve it, with no check")
	w, in := &puppet{Rig: r, name: "w"}, "cd "+r.Dir+".worktrees/w; "
	add(r, "a")
	w.does("mv ready/a.json tasks/active/; (" + in + "mkdir -p .ragtime; echo 'land: {review: false}' >.ragtime/other.yaml; touch a); mv tasks/active/a.json tasks/done/")
	contains(t, w.cannot("rt land a"), "waits for the human")
	contains(t, w.cannot(in+"rt up .ragtime/other.yaml"), "counts only in the trusted team file")
	contains(t, w.cannot("rt rules call land-settings review=false"), "only from the team file")

	r.Run("task", "return", "a", "Leave the team file alone")
	contains(t, w.does("rt task next"), "Leave the team file alone")
	w.does(in + "rm .ragtime/other.yaml; rt task move a done")
	contains(t, r.Run("land", "a"), "a landed on rt/landed as ")
	r.Fails(1, "has landed already", "land", "a")

	r.Sh("git commit -q --allow-empty -m mine")
	contains(t, r.Run("up"), "rt/landed is 1 commit ahead of your HEAD and 1 behind")
	r.Sh("git merge -q --squash rt/landed; git commit -qm squashed")
	r.Run("up")
	equal(t, "the target", r.Sh("git rev-parse rt/landed"), r.Sh("git rev-parse HEAD"))

	r.Write("../strict.yaml", "land: {check: make test}\nagents: [{name: plain, run: cat}]")
	contains(t, r.Run("up", "../strict.yaml"), "no agent here has `worktree: true`")
	contains(t, w.does(in+"rt up"), "if this passes: make test")
}

func TestLandTakesAnAgentsWorkOutsideAnyTask(t *testing.T) {
	t.Parallel()
	r := repository(rig.Mounted(t), "shop")
	r.Sh("git switch -qc feature")
	r.Run("sh", "new", "--worktree", "--name", "solo", "--", "sh", "-c", puppetLoop)
	solo, in := &puppet{Rig: r, name: "solo"}, "cd "+r.Dir+".worktrees/solo; "
	r.Fails(1, "solo has no work to land", "land", "solo")
	r.Fails(1, "no worktree nobody", "land", "nobody")

	solo.does(in + "echo 1 >a; git add a; git commit -qm 'Add a'; touch b")
	contains(t, r.Run("land", "solo"), "land-solo landed on feature as ")
	solo.does(in + "echo 2 >a; touch bad")
	r.Write(".ragtime/team.yaml", "land: {check: test ! -e bad}")
	r.Fails(1, "rt trust", "land", "solo")
	r.Run("trust")
	r.Fails(1, `did not land, because the check failed(?s:.*)rt fs cat jobs/\w+/output.log`, "land", "solo")

	contains(t, solo.does(in+"rm bad; rt land solo --title 'Make a 2'"), "waits for the human's review")
	r.Run("land", "solo")
	equal(t, "the branch", r.Sh("git rev-list --count HEAD; cat a; ls"), "3\n2\na\nb")
	r.Run("sh", "kill", "solo")
	contains(t, r.Run("down"), "removed ../shop.worktrees/solo: all its work is merged")
}
