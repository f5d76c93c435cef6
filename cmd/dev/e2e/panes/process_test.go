package panes

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/term/pty"
)

func needMarks(t *testing.T) {
	if need.Programs(t, "setsid", "ps"); !pty.Marks {
		need.Missing(t, "marks on processes, which only Linux keeps")
	}
}

func TestKillAndStopEndTheWholeTreeAlsoAChildThatCalledSetsid(t *testing.T) {
	needMarks(t)
	for _, ending := range [][]string{{"sh", "kill", "parent"}, {"stop"}} {
		t.Run(strings.Join(ending, " "), func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			r.Write("child", "#!/bin/sh\ntrap '' HUP TERM\necho $$ >>pids\nexec sleep 1000\n")
			r.Run("sh", "new", "--name", "parent", "--", "sh", "-c", "./child & setsid ./child & (env -i setsid ./child &); ./child")
			pids := rig.Matches(t, `(\d+\n){3}\d+`, func() string { return r.TrySh("cat pids").Stdout })
			r.Run(ending...)
			for pid := range strings.FieldsSeq(pids) {
				if alive(r, pid) {
					t.Errorf("process %s outlived its pane", pid)
				}
			}
		})
	}
}

func TestPanesGetTheSignalsThatTheServersParentIgnored(t *testing.T) {
	r := rig.New(t)
	r.Sh(`trap '' INT HUP TSTP; rt start`)
	for _, name := range []string{"INT", "HUP"} {
		r.Run("sh", "new", "--name", name, "--hold", "--", "sh", "-c", "kill -"+name+" $$; echo ignored")
		rig.Matches(t, "killed by SIG"+name, func() string { return r.Run("sh", "capture", name) })
	}
}

func TestANohupJobOutlivesItsShellUntilTheServerStops(t *testing.T) {
	needMarks(t)
	t.Parallel()
	r := rig.New(t)
	r.Run("sh", "new", "--name", "brief", "--", "sh", "-c", "trap '' HUP; sleep 1000 & echo $! >pid")
	r.Run("sh", "wait", "brief", "--state", "exited")
	pid := r.Sh("cat pid")
	if !alive(r, pid) {
		t.Fatal("the job ended with its shell")
	}
	if r.Run("stop"); alive(r, pid) {
		t.Error("the job outlived the server")
	}
}

func TestCtrlCEndsAFlood(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Run("sh", "new", "--name", "loud", "--", "yes", "flood")
	r.Run("sh", "new", "--name", "neighbour", "--", "cat")
	waitText(r, "loud", "flood")
	r.Run("sh", "send", "neighbour", "heard")
	waitText(r, "neighbour", "heard")
	r.Run("sh", "send", "loud", "\x03")
	waitText(r, "loud", "killed by SIGINT")
}

func TestIdlePanesDoNotWakeTheServer(t *testing.T) {
	if _, err := os.Stat("/proc/self/task"); err != nil {
		need.Missing(t, "Linux's /proc")
	}
	t.Parallel()
	r := rig.New(t)
	for i := range 10 {
		waitText(r, r.Run("sh", "new", "--", "sh", "-c", "echo ready"+strconv.Itoa(i)+"; cat"), "ready")
	}
	pid := r.ServerPID()
	last, since := "", time.Now()
	rig.Eventually(t, "no thread of the server runs for a second", func() bool {
		if now := contextSwitches(pid); now != last {
			last, since = now, time.Now()
		}
		return time.Since(since) > time.Second
	})
}

func contextSwitches(pid int) (counts string) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", pid))
	for _, path := range threads {
		status, _ := os.ReadFile(path)
		_, switches, _ := strings.Cut(string(status), "voluntary_ctxt_switches")
		counts += switches
	}
	return counts
}

func TestOutputLogIsBoundedAndTailKeepsFollowingIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(filepath.Join(r.Home, "config.yaml"), "retention:\n  output_mb: 1\n")
	need.FUSE(t)
	r.Run("sh", "new", "--name", "loud", "--", "sh", "-c", "echo first; read go; seq 400000; read go; echo last; cat")
	tail := r.Command("sh", "-c", "exec tail -f $FS/agents/loud/output.log >followed")
	rig.Check(t, tail.Start())
	followed := func() string { return r.TrySh("tail -n 3 followed").Stdout }
	rig.Matches(t, "first", followed)
	r.Run("sh", "send", "loud", "--enter")
	rig.Matches(t, "400000", followed)
	r.Run("sh", "send", "loud", "--enter")
	rig.Matches(t, "last", followed)
	rig.Check(t, tail.Process.Kill())
	_ = tail.Wait() // it was killed
	if size, _ := strconv.Atoi(strings.TrimSpace(r.Sh("cat $RAGTIME_HOME/logs/*/output.log* | wc -c"))); size < 1<<19 || size > 1<<20 {
		t.Errorf("the log takes %d bytes", size)
	}
}

func TestPanesStartAndAreRestoredInsideTheMount(t *testing.T) {
	t.Parallel()
	r := rig.Mounted(t)
	r.Run("sh", "new", "--name", "inside", "--cwd", r.FS("tasks"), "--", "sh")
	r.Sh("for i in 1 2 3 4 5 6 7 8; do rt sh new --cwd $FS/agents -- ls & done; wait")
	r.Run("stop")
	r.Run("start")
	r.Run("sh", "send", "inside", "ls", "--enter")
	waitText(r, "inside", "active +blocked")
}
