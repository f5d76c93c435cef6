package restart

import (
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"ragtime/cmd/dev/e2e/need"
	"ragtime/cmd/dev/e2e/rig"
	"ragtime/cmd/home"
	"ragtime/mux/agent"
)

func TestACrashIsReportedWithItsLogAndARestartIsNot(t *testing.T) {
	r := newRig(t)
	r.Run("start")
	restart(r)
	want(t, "a report of a restart", strings.Contains(r.Run("needs"), "crashed"), false)
	r.Crash()
	matches(t, `crashed \(killed by SIGKILL\).*`+r.Home+`/logs/server.log`, r.Run("needs"))
}

func TestTheKeepersDeathEndsNoPane(t *testing.T) {
	r := newRig(t)
	p := script(r, "a", "echo ready; cat")
	before, keeper := pids(r), r.KeeperPID()
	rig.Check(t, syscall.Kill(keeper, syscall.SIGKILL))
	rig.Eventually(t, "another keeper", func() bool { return r.KeeperPID() != keeper && r.KeeperPID() != 0 })
	later := script(r, "later", "read go; exit 4") // which waits until all is handed over
	r.Crash()
	later.Keys("\r")
	later.Is(agent.Exited)
	want(t, "the status of a later pane", later.Status().Detail, "exited with status 4")
	want(t, "the same process", maps.Equal(pids(r), before), true)
	p.Shows("ready")
	p.Keys("\x04")
	p.Is(agent.Exited)
}

func TestASlowServerIsNotTakenForADeadOne(t *testing.T) {
	r := newRig(t)
	script(r, "a", "cat")
	before, server := pids(r), r.ServerPID()
	rig.Check(t, syscall.Kill(server, syscall.SIGSTOP))
	r.Fails(124, "does not answer", "fs", "wait", "tasks/done", "--timeout", "10ms")
	rig.Check(t, syscall.Kill(server, syscall.SIGCONT))
	want(t, "the server", r.ServerPID(), server)
	want(t, "the same process", maps.Equal(pids(r), before), true)
}

// The keeper and the first server are of a build that is then deleted, and the second is another file.
func TestAnUpgradeUnderAnOlderKeeper(t *testing.T) {
	r := newRig(t)
	r.Sh(`mkdir opt; cp "$(command -v rt)" opt/rt; touch -t 202001010000 opt/rt; opt/rt sh new --name a -- sh; rm opt/rt`)
	before, keeper := pids(r), r.KeeperPID()
	r.Crash()
	script(r, "b", "exit 0").Is(agent.Exited)
	terminal := r.Terminal(140, 30, "rt")
	terminal.Wait(`\$`)

	r.Sh(`cp "$(command -v rt)" opt/new; mv opt/new opt/rt`)
	terminal.Wait("a newer rt is installed")
	matches(t, `note +server +a newer rt is installed`, r.Try("doctor").Stdout)
	r.Run("sh", "send", "a", "rt restart >/dev/null; echo restarted with $?", "--enter") // this rt is the old one
	terminal.Wait("restarted with 0")
	terminal.WaitGone("a newer rt is installed")
	matches(t, `ok +server`, r.Try("doctor").Stdout)
	want(t, "the keeper", r.KeeperPID(), keeper)
	want(t, "the same process", maps.Equal(pids(r), before), true)
}

func TestANewServerThatCannotStartSaysWhyAndTheOldOneIsBack(t *testing.T) {
	r := newRig(t)
	r.Sh(`mkdir opt; cp "$(command -v rt)" opt/rt; opt/rt sh new --name a -- cat; rm opt/rt`)
	before := pids(r)
	r.Write("opt/rt", "#!/bin/sh\necho 'rt: this build is broken' >&2; exit 1\n")
	got := r.Exec("", filepath.Join(r.Home, "bin", "rt"), "restart")
	matches(t, `(?s)^1 .*this build is broken.*The earlier server is back`, fmt.Sprint(got.Code, " ", got.Stderr))
	r.Write(filepath.Join(r.Home, "config.yaml"), "scrollbak: 1\n")
	r.Fails(1, "no pane has ended.*scrollbak", "restart")
	want(t, "the same process", maps.Equal(pids(r), before), true)
}

func TestWhenNoServerCanStartThePanesAndTheirWaitsGoOn(t *testing.T) {
	r := newRig(t)
	p := script(r, "a", "rt task next --wait; echo ended with $?; cat")
	before := pids(r)
	mend := breakServer(r)
	r.Fails(1, `(?s)ragtime.db.*No pane has ended`, "start")
	matches(t, `FAILED +server .*your panes still run`, r.Try("doctor").Stdout)
	mend()
	restart(r)
	want(t, "the same process", maps.Equal(pids(r), before), true)
	r.Run("task", "add", "x", "--state", "pending")
	p.Shows("ended with 0")
}

func TestAServerWithNoKeeperIsNotRestarted(t *testing.T) {
	r := newRig(t)
	rig.Check(t, home.Home(r.Home).Prepare())
	earlier, err := net.Listen("unix", home.Home(r.Home).Socket())
	rig.Check(t, err)
	defer earlier.Close()
	r.Fails(1, "`rt stop` this once", "restart")
}

func TestNoProcessIsLeft(t *testing.T) {
	t.Parallel()
	stop := func(r *rig.Rig) { r.Run("stop") }
	remove := func(r *rig.Rig) { r.TrySh(`find "$RAGTIME_HOME" -xdev -delete`) }
	for name, end := range map[string]func(*rig.Rig){
		"stop":                      stop,
		"stop after a crash":        func(r *rig.Rig) { r.Crash(); stop(r) },
		"stop with no server":       func(r *rig.Rig) { breakServer(r); stop(r) },
		"a deleted home":            remove,
		"a deleted home, no server": func(r *rig.Rig) { breakServer(r); remove(r) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			p := script(r, "a", `trap '' HUP; sleep 1000 & echo $! >child; echo ready; wait`)
			p.Shows("ready")
			child, err := strconv.Atoi(r.Sh("cat child"))
			rig.Check(t, err)
			all := []int{child, p.Status().PID, r.ServerPID(), r.KeeperPID()}
			if end(r); strings.HasPrefix(name, "stop") && slices.ContainsFunc(all, runs) {
				t.Errorf("rt stop returned before all of %v had ended", all)
			}
			rig.Eventually(t, "all end", func() bool { return !slices.ContainsFunc(all, runs) })
		})
	}
}

func TestARestartLetsTheClosingOfAPaneFinish(t *testing.T) {
	r := newRig(t)
	p := script(r, "a", `sh -c 'trap "" HUP; echo $$ >child; echo ready; exec sleep 1000' & wait`)
	screen := r.Terminal(80, 24, "rt sh attach a")
	screen.Wait("ready")
	child, err := strconv.Atoi(r.Sh("cat child"))
	rig.Check(t, err)
	command := p.Status().PID
	screen.Keys("C-b", "x", "y")
	rig.Eventually(t, "the command ends", func() bool { return !runs(command) })
	r.Run("restart")
	rig.Eventually(t, "its job ends", func() bool { return !runs(child) })
}

func TestAnIdleKeeperDoesNotWakeThoughAPanePrints(t *testing.T) {
	if _, err := os.Stat("/proc/self/task"); err != nil {
		need.Missing(t, "Linux's /proc")
	}
	r := newRig(t)
	p := script(r, "a", "cat")
	switches := fmt.Sprintf("cat /proc/%d/task/*/status | grep ctxt_switches", r.KeeperPID())
	last, since := "", time.Now()
	rig.Eventually(t, "no thread of the keeper runs for a second", func() bool {
		p.Keys("x\r")
		if now := r.Sh(switches); now != last {
			last, since = now, time.Now()
		}
		return time.Since(since) > time.Second
	})
}
