package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// cpuTime is what the server and its client have used, without the programs in the panes.
func (t *userTerminal) cpuTime() (total time.Duration) {
	for _, pid := range []int{t.serverPID, t.client.Process.Pid} {
		var used unix.Timespec
		const schedulerClock = 2 // as clock_getcpuclockid(3) makes the id on Linux
		t.err = errors.Join(t.err, unix.ClockGettime(int32(^pid<<3|schedulerClock), &used))
		total += time.Duration(used.Nano())
	}
	return total
}

// wakeups counts the times that a thread of the server has gone to sleep.
func (t *userTerminal) wakeups() (total float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", t.serverPID))
	for _, status := range threads {
		total += t.statusField(status, "voluntary_ctxt_switches")
	}
	return total
}

// memoryMB is the server's VmRSS or VmHWM, which count the pages of the binary that it has touched.
func (t *userTerminal) memoryMB(field string) float64 {
	return t.statusField(fmt.Sprintf("/proc/%d/status", t.serverPID), field) * 1024 / 1e6
}

func (t *userTerminal) statusField(path, name string) float64 {
	status, err := os.ReadFile(path)
	match := regexp.MustCompile(`(?m)^` + name + `:\s+(\d+)`).FindSubmatch(status)
	if match == nil {
		t.err = errors.Join(t.err, err, fmt.Errorf("%s has no %s", path, name))
		return 0
	}
	value, _ := strconv.ParseFloat(string(match[1]), 64)
	return value
}
