//go:build !likemac

package pty

import (
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"ragtime/term/proc"
	"ragtime/term/pty/launcher"
)

func alive(pid string) bool {
	id, _ := strconv.Atoi(pid)
	p, err := proc.Find(id)
	return err == nil && !p.Dead
}

func TestAServerShedsOnlyItsOwnHomesMark(t *testing.T) {
	ours, theirs := NewOwner("ours"), NewOwner("theirs")
	launcher.SetMark(uint64(ours.Mark(7)))
	if theirs.Unmark(); MarkOf(os.Getpid()) != ours.Mark(7) {
		t.Error("another home's server has left the pane that it runs in")
	}
	if ours.Unmark(); MarkOf(os.Getpid()) != 0 {
		t.Error("the mark is still there")
	}
}

func TestEndReachesEveryKindOfDescendant(t *testing.T) {
	const child = `sh -c 'trap "" HUP TERM; echo pid $$.; exec sleep 1000'`
	for name, script := range map[string]string{
		"background":          child + " & sleep 1000",
		"setsid":              "setsid " + child + " & sleep 1000",
		"orphan":              "(setsid " + child + " &); sleep 1000",
		"emptied environment": "(env -i setsid " + child + " &); sleep 1000",
		"without the mark":    "prlimit --locks=5: setsid " + child + " & sleep 1000",
		"stopped":             `sh -c 'echo pid $$.; kill -STOP $$' & sleep 1000`,
		"forking on":          "trap '' HUP TERM; " + child + " & for i in $(seq 100); do (setsid sleep 1000 &); done; wait",
	} {
		t.Run(name, func(t *testing.T) {
			s, bystander := startScript(t, script), startScript(t, "sleep 1000")
			pid := s.await(`pid (\d+)\.`)[0]
			if err := End(10*time.Millisecond, s.tree); err != nil {
				t.Fatal(err)
			}
			if alive(pid) || slices.ContainsFunc(proc.IDs(), func(id int) bool { return MarkOf(id) == s.tree.Mark && alive(strconv.Itoa(id)) }) {
				t.Error("a descendant lives")
			}
			if !alive(strconv.Itoa(bystander.PID())) {
				t.Error("another command was ended")
			}
		})
	}
}

func TestAnOwnersMarkEndsWhatOutlivedItsCommand(t *testing.T) {
	owner := NewOwner(t.TempDir())
	s := start(t, Command{
		Argv: []string{"/bin/sh", "-c", `trap '' HUP; sleep 1000 & echo pid $!.`}, Dir: "/", Mark: owner.Mark(7),
	})
	pid := s.await(`pid (\d+)\.`)[0]
	<-s.exit
	if s.HangUp(); !alive(pid) {
		t.Fatal("a hang-up ended a process that ignores it")
	}
	if err := End(0, Tree{Mark: owner.Mark(0)}); err != nil || alive(pid) {
		t.Errorf("it lives: %v", err)
	}
}
