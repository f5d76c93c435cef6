package rules_test

import (
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"ragtime/cmd/dev/e2e/rig"
)

const runsAJob = `vfs: [{root: exits, table: exits, writable: true}]
match: [{event: command, command: go}, {event: job-exit, queue: q}]
actions:
  - script: |
      if event.job:
          db.table("exits").upsert(event.job["data"], {"outcome": event.job["outcome"], "output": event.job["output"]})
      else:
          response.answer(jobs.run(["sh", "-c", event.args["line"]], queue="q", data=event.args["name"], cwd=event.cwd))
`

func TestAJobIsNeverHumanShowsItsLogAndIsLostInACrash(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	r.Write(r.Home+"/rules/job.yaml", runsAJob)
	start := func(name, line string) string {
		return strings.Trim(r.Run("rules", "call", "go", "name="+name, "line="+line), "\"\n")
	}
	id := start("first", `echo ran >>runs; sleep 600 & echo $! >pid; echo under way; echo {} >$RAGTIME_FS/exits/mark.json; wait`)
	start("second", "echo after")
	r.Run("fs", "wait", "exits/mark.json")
	if got := r.Sh("cat $FS/jobs/" + id + "/output.log; rt log exits/mark.json"); !strings.Contains(got, "under way") || !strings.Contains(got, "job:"+id) {
		t.Errorf("the job's log and its write are %s", got)
	}
	if got := r.Sh("cat $FS/jobs/*/status.json"); !strings.Contains(got, `"running"`) || !strings.Contains(got, `"queued"`) {
		t.Errorf("the jobs are %s", got)
	}
	if r.TrySh("echo x >$FS/jobs/"+id+"/output.log").Code == 0 {
		t.Error("a job's log can be written")
	}

	r.Crash()
	r.Run("fs", "wait", "exits/second.json")
	if got := r.Run("fs", "cat", "exits/first.json"); !strings.Contains(got, `"lost"`) || !strings.Contains(got, "under way") || r.Sh("cat runs") != "ran" {
		t.Errorf("after the crash: %s", got)
	}
	pid, err := strconv.Atoi(r.Sh("cat pid"))
	rig.Check(t, err)
	if runtime.GOOS != "linux" {
		_ = syscall.Kill(pid, syscall.SIGKILL) // nothing there marks it as the last server's
	} else if line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline"); len(line) > 0 {
		t.Errorf("%q outlived its job", line)
	}
}

func TestAProjectsGuardWatchesItsTasksRightAfterARestart(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("shop/.ragtime/rules/keep.yaml", "match: {event: vfs-delete, table: tasks}\nactions: [{script: reject('keep it')}]\n")
	r.Sh("cd shop; rt trust; rt task add Sell --id sell --state pending; rt stop")
	r.Fails(1, "keep it", "fs", "rm", "tasks/pending/sell.json")
}
