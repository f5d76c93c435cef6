package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

func init() { suites["overview"] = benchOverview }

// benchOverview times the overview and rt ls among agents that each have changes in a worktree, and what colours add to a start.
func benchOverview(b *bench) error {
	if err := benchColours(b); err != nil {
		return err
	}
	t, err := openTerminal(b, inRagtime)
	if err != nil {
		return err
	}
	run := func(dir string, argv ...string) float64 {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, t.command().Env
		start := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil && t.err == nil {
			t.err = fmt.Errorf("%q: %w: %s", argv, err, out)
		}
		took := inMilliseconds(time.Since(start))
		t.drain(time.Millisecond)
		return took
	}
	repo, agents := filepath.Join(b.dir, "shop"), 0
	t.err = errors.Join(t.err, os.Mkdir(repo, 0o700))
	run(repo, "sh", "-ec", "git init -q; for i in $(seq 20); do seq 99 >f$i; done; git add .; git -c user.name=b -c user.email=b@example.invalid commit -qm all")
	for _, count := range []int{12, b.scaled(200)} {
		for ; agents < count && t.err == nil; agents++ {
			run(repo, b.rt, "new", "Count on", "--name", fmt.Sprint("w", agents), "--run", "seq 9 >>f1; seq 5 >new; exec cat")
		}
		var opens, lists, gits []float64
		for range 3 {
			t.settle()
			start := time.Now()
			t.send(prefixKey + "O")
			t.await("OVERVIEW")
			opens = append(opens, inMilliseconds(time.Since(start)))
			t.send("q")
			t.settle()
			lists = append(lists, run(repo, b.rt, "ls"))
			gits = append(gits, run(repo+".worktrees", "sh", "-ec", "for w in w*; do git -C $w status --short; git -C $w diff --shortstat HEAD; done"))
		}
		if t.err == nil {
			result{what: fmt.Sprintf("open the overview, %d agents", count), unit: "ms", ours: median(opens), ceiling: 50}.print()
			result{what: fmt.Sprintf("`rt ls`, %d agents", count), unit: "ms", ours: median(lists),
				peerName: "`git status` and `git diff` in each", peer: median(gits)}.print()
		}
	}
	t.reportWakeups(agents)
	return t.close()
}

// settle waits until the server has been still for a moment, or for at most a minute.
func (t *userTerminal) settle() {
	for deadline, before := time.Now().Add(time.Minute), -1.0; t.err == nil && time.Now().Before(deadline) && t.wakeups() != before; {
		before = t.wakeups()
		t.drain(200 * time.Millisecond)
	}
}

// reportWakeups leaves each view open on an idle server, and gives the worst.
func (t *userTerminal) reportWakeups(agents int) {
	const watched = time.Second
	worst := 0.0
	for _, key := range strings.Split("ONtbmev", "") {
		t.send(prefixKey + key)
		t.settle()
		t.drain(1500 * time.Millisecond) // the library that finds colours keeps a clock for a second after its last use
		t.settle()
		before := t.wakeups()
		t.drain(watched)
		worst = max(worst, t.wakeups()-before)
		t.send("q")
	}
	if t.err == nil {
		what := fmt.Sprintf("server wake-ups in 1 s, the worst of 7 views, %d idle agents", agents)
		result{what: what, unit: "times", ours: worst, ceiling: 0.5}.print()
	}
}

// benchColours adds up what Go's runtime says that the packages behind syntax colours take to initialise.
func benchColours(b *bench) error {
	inits := regexp.MustCompile(`(?m)^init \S+/(?:chroma|regexp2)\S* @\S+ ms, (\S+) ms clock`)
	var samples []float64
	for range 21 {
		cmd := exec.Command(b.rt, "version")
		cmd.Env = []string{"GODEBUG=inittrace=1", "HOME=" + b.dir}
		out, err := cmd.CombinedOutput()
		total := 0.0
		for _, found := range inits.FindAllSubmatch(out, -1) {
			took, parseErr := strconv.ParseFloat(string(found[1]), 64)
			total, err = total+took, errors.Join(err, parseErr)
		}
		if err != nil || total == 0 {
			return errors.Join(err, fmt.Errorf("rt version told of no time for colours: %s", out))
		}
		samples = append(samples, total)
	}
	result{what: "what syntax colours add to a command's start", unit: "ms", ours: median(samples), ceiling: 1.5}.print()
	return nil
}
