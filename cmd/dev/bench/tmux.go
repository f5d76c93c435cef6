package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

func init() { suites["tmux"] = benchTmux }

// benchTmux times whole calls of a script's commonest commands, in turn with tmux itself.
func benchTmux(b *bench) error {
	ours, peer := []string{b.rt, "tmux"}, []string{"tmux", "-S", filepath.Join(b.dir, "socket"), "-f", "/dev/null"}
	timed := func(program []string, words ...string) (float64, error) {
		cmd := exec.Command(program[0], slices.Concat(program[1:], words)...)
		cmd.Dir, cmd.Env = b.dir, []string{"RAGTIME_HOME=" + filepath.Join(b.dir, "home"), "HOME=" + b.dir, "PATH=/usr/bin:/bin"}
		start := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%s: %w: %s", cmd, err, out)
		}
		return time.Since(start).Seconds() * 1000, nil
	}
	defer func() {
		_, _ = timed(ours[:1], "stop")
		_, _ = timed(peer, "kill-server")
	}()
	rounds := 300
	if b.quick {
		rounds = 20
	}
	for _, program := range [][]string{ours, peer} {
		if _, err := timed(program, "new-session", "-d", "-s", "work", "cat"); err != nil {
			return err
		}
	}
	for _, words := range [][]string{{"send-keys", "-t", "work", "hello", "Enter"}, {"capture-pane", "-p", "-t", "work"}} {
		var samples [2][]float64
		for range rounds {
			for i, program := range [][]string{ours, peer} {
				ms, err := timed(program, words...)
				if err != nil {
					return err
				}
				samples[i] = append(samples[i], ms)
			}
		}
		result{
			what: "`rt tmux " + words[0] + "`, median", unit: "ms", ours: median(samples[0]),
			peerName: "tmux", peer: median(samples[1]), atMost: 2,
		}.print()
	}
	return nil
}
