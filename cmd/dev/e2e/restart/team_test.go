package restart

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/twelve"
	"ragtime/cmd/work/task"
)

// The worker tries nothing twice: a command that fails ends it.
const worker = `n=0
while task=$(rt task next --wait); do
	id=$(printf '%s\n' "$task" | jq -r .id)
	echo "$id" >>~/claims
	seq $((n + 1)) $((n += 2000))
	echo "$id" >"$id.txt"
	rt task move "$id" done || exit
done`

type progress struct {
	State    string
	Attempts int
}

// KILLS=100 sets how many.
func TestATeamLandsEachTaskOnceThroughKills(t *testing.T) {
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("KILLS"), "8"))
	rig.Check(t, err)
	need.Programs(t, "git", "jq")
	user := newRig(t)
	user.Write("worker", worker)
	r := new(*user)
	r.Dir = filepath.Join(user.Dir, "shop")
	r.Write(".ragtime/team.yaml", "land: {branch: main, check: 'true'}\nagents: [{name: w, count: 3, run: sh ~/worker, worktree: true}]")
	r.Sh("git init -q -b main; git add .; git commit -qm start; rt trust; rt up")
	before := pids(r)
	defer func() {
		if t.Failed() {
			t.Log(r.TrySh(`rt task list --json; rt needs; rt sh list; for w in 1 2 3; do rt sh capture w-$w | tail -n 5; done; rt log | tail -n 40`).Stdout)
		}
	}()

	random := rand.New(rand.NewPCG(1899, 1917))
	var ids []string
	for kill := range kills {
		if kill%2 == 0 {
			ids = append(ids, fmt.Sprintf("t%03d", kill))
			r.Run("task", "add", "x", "--id", ids[len(ids)-1], "--state", "pending")
		}
		for range random.IntN(12) { // so that the kills fall at all stages
			r.Run("task", "list")
		}
		r.Crash()
	}
	for _, id := range ids {
		var t progress
		rig.Eventually(r.T, id+" is done", func() bool { t = rig.JSON[progress](r, "task", "show", id, "--json"); return t.State == task.Done })
		if t.Attempts != 0 {
			r.T.Errorf("%s lost %d tries", id, t.Attempts)
		}
	}
	want(t, "the same processes", maps.Equal(pids(r), before), true)
	want(t, "the claims", fmt.Sprint(slices.Sorted(strings.FieldsSeq(user.Sh("cat claims")))), fmt.Sprint(ids))
	want(t, "what landed", fmt.Sprint(twelve.Landed(r, "main")), fmt.Sprint(ids))
	lines := 0
	for name := range before {
		log := r.Run("fs", "cat", "agents/"+name+"/output.log")
		countsUp(t, name+"'s log", log, 1)
		lines += len(strings.Fields(log))
	}
	want(t, "the lines printed", lines, 2000*len(ids))
}

func TestTheCheckKeepsTheVariablesThatItWasGiven(t *testing.T) {
	need.Programs(t, "git", "jq")
	eachWay(t, func(t *testing.T, user *rig.Rig, replace func()) {
		user.Write("worker", worker)
		user.Run("start")
		r := new(*user)
		r.Dir = filepath.Join(user.Dir, "shop")
		r.Write(".ragtime/team.yaml", "land: {branch: main, check: 'test ${#TEST_DB} = 7'}\nagents: [{name: w, run: sh ~/worker, worktree: true}]")
		r.Sh("git init -q -b main; git add .; git commit -qm start; rt trust; TEST_DB=hunter2 rt up")
		replace()
		r.Run("task", "add", "x", "--id", "one", "--state", "pending")
		r.Run("fs", "wait", "tasks/done/one.json", "--timeout", "60s")
		want(t, "the files that have the value", r.TrySh("grep -rls --exclude-dir=fs hunter2 "+r.Home).Stdout, "")
	})
}
