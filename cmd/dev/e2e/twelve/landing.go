package twelve

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/dev/e2e/sessions"
	"ragtime/cmd/work/task"
)

// work is ~/work. ci and design conflict, auth and pages fail together, release never passes, and only cart
// is committed by its worker, if its sandbox allows. A try that is cut short by a crash can run it again.
const work = `id=$1 try=$2 returned=${3-}
add() { grep -qsx "$1" "$id.txt" || echo "$1" >>"$id.txt"; }
add "$id $try"
case $id:$returned in
ci: | design:) echo "$id" >shared ;;
ci:conflict | design:conflict) if grep -q '^<<<<<<<' shared; then echo both >shared; fi ;;
auth: | pages:) touch "$id.port" ;;
auth:check | pages:check) rm -f "$id.port" ;;
cart:*) git add -A && git commit -qm 'Half a cart'; add more ;;
esac
echo "worked on $id"
`

// check lets nothing land until the two tasks that conflict have begun, and hangs once.
const check = `until [ -e ~/both-began ]; do sleep 0.02; done
if [ -e search.txt ] && mkdir ~/notes/checking; then sleep 600; fi
if [ -e release.txt ]; then echo 'release is broken'; exit 1; fi
[ ! -e auth.port -o ! -e pages.port ]
`

// Team is three workers with worktrees. For each task, one runs `sh ~/work ID ATTEMPTS [RETURNED-REASON]` and
// then moves it to done/. Only Fatal's first owner, with no attempts yet, stops before that move.
type Team struct {
	Agents string // the team file's list
	// Start starts the server, which may fail while the last one is still ending. Welcome answers what the workers ask at first.
	Start   func() rig.Result
	Welcome func()
}

// Land is the run with a merge queue, in a repository that is the rig's directory, just under the user's home. A worker
// is killed, then the server in mid-check, and the user edits all along. Eleven tasks must land, and the last must fail.
func Land(r *rig.Rig, team Team) {
	t, home := r.T, filepath.Dir(r.Dir)
	r.Write("../work", work)
	r.Write("../check", check)
	r.Write(".ragtime/team.yaml", "land: {branch: main, check: sh -e ~/check, writable: [~/notes]}\nagents: "+team.Agents+"\n")
	r.Sh("mkdir ~/notes; rt trust; echo 0 >diary; git add diary; git commit -qm diary; echo stashed >diary; git stash -q; echo staged >staged; git add staged; echo secret >my.log")
	stopEditing := edit(filepath.Join(r.Dir, "diary"))
	defer stopEditing()

	Add(r)
	expect(r, "what rt up says", strings.Contains(r.Run("up"), "work lands on main, if this passes: sh -e ~/check"), true)
	team.Welcome()
	await(r, "ci and design have begun", func(tasks map[string]task.Task) bool {
		return !slices.ContainsFunc([]string{"ci", "design"}, func(id string) bool { return tasks[id].State != "queued" && tasks[id].State != "checking" })
	})
	r.Write("../both-began", "")
	fatal := await(r, Fatal+" is half done", func(tasks map[string]task.Task) bool {
		return exists(filepath.Join(r.Dir+".worktrees", tasks[Fatal].Owner, Fatal+".txt"))
	})[Fatal]
	rig.Check(t, syscall.Kill(sessions.Of(r, fatal.Owner).Status().PID, syscall.SIGKILL))
	await(r, "a check of search", func(map[string]task.Task) bool { return exists(filepath.Join(home, "notes", "checking")) })
	r.PowerCut()
	rig.Eventually(t, "a new server", func() bool { return team.Start().Code == 0 })
	r.Run("up")
	release := await(r, "release fails", func(tasks map[string]task.Task) bool { return tasks["release"].State == "failed" })["release"]

	diary := stopEditing()
	expect(r, "the user's file", r.Sh("cat diary")+"\n", diary)
	expect(r, "the user's edits", r.Sh("git status --porcelain -uno; cat my.log; git stash list | wc -l | tr -d ' '"), " M diary\nA  staged\nsecret\n1")
	checkMain(r)
	checkFailed(r, release)
}

func checkMain(r *rig.Rig) {
	expect(r, "landed", fmt.Sprint(Landed(r, "main")), "[api auth cart checkout ci design docs login pages schema search]")
	expect(r, "commits", r.Sh("git rev-list --count main"), "13")
	expect(r, "the work of every try", r.Sh("git show main:api.txt main:cart.txt main:shared"), "api 0\napi 1\ncart 0\nmore\nboth")
	r.Sh(`for tip in $(git log -g --format=%H main); do rm -rf ~/then; mkdir ~/then; git archive $tip | tar -xC ~/then; (cd ~/then; sh -e ~/check); done`)
	rig.Matches(r.T, `cart +done .* on main, 1 file \+2 -0\b`, func() string { return r.Run("task", "list") })
}

func checkFailed(r *rig.Rig, release task.Task) {
	expect(r, "the failed task's work", r.Sh("git show "+release.Branch+":release.txt"), "release 0\nrelease 1\nrelease 2")
	rig.Matches(r.T, "release is broken", func() string { return r.Run("fs", "cat", release.Landing.Log) })
	r.Terminal(120, 30, "rt").Wait(`needs? you`)
	expect(r, "what rt down says", strings.Contains(r.Run("down"), "the work on task release is saved on rt/task/release"), true)
	expect(r, "what is left", r.Sh("git branch --format='%(refname:short)'; ls .. | grep -c worktrees || :"), "main\nrt/task/release\n0")
}

// Landed lists the tasks that a branch has a commit of, sorted.
func Landed(r *rig.Rig, branch string) []string {
	return slices.Sorted(strings.FieldsSeq(r.Sh("git log --format='%(trailers:key=Ragtime-Task,valueonly)' " + branch)))
}

// edit keeps saving a file. The result stops it, and returns what it saved last.
func edit(path string) (stop func() string) {
	text, done := "0\n", make(chan struct{})
	var editing sync.WaitGroup
	editing.Go(func() {
		for typing := time.Tick(20 * time.Millisecond); ; {
			text += "more\n"
			_ = os.WriteFile(path, []byte(text), 0o600) // the caller compares it
			select {
			case <-done:
				return
			case <-typing:
			}
		}
	})
	return sync.OnceValue(func() string { close(done); editing.Wait(); return text })
}

// await waits for as long as the tasks keep changing, and shows the workers if they stop.
func await(r *rig.Rig, what string, holds func(map[string]task.Task) bool) map[string]task.Task {
	r.T.Helper()
	tasks, held := map[string]task.Task{}, false
	defer func() {
		if !held {
			r.T.Log(r.TrySh(`rt task list; rt sh list; rt fs cat errors; for name in $(rt fs ls agents); do rt sh capture "$name"; done`).Stdout)
		}
	}()
	for before := ""; !held; {
		rig.Eventually(r.T, what, func() bool {
			last, all := before, rig.JSON[[]task.Task](r, "task", "list", "--json")
			before = ""
			for _, t := range all {
				tasks[t.ID], before = t, before+t.State
			}
			held = holds(tasks)
			return held || before != last
		})
	}
	return tasks
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func expect[T comparable](r *rig.Rig, what string, got, want T) {
	r.T.Helper()
	if got != want {
		r.T.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}
