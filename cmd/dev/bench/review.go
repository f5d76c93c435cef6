package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func init() { suites["review"] = benchReview }

// benchReview times ctrl-b v, from the key until the first changed line reaches the terminal, beside all of git diff.
// Every round has new, uncommitted changes, so nothing is left from the last.
func benchReview(b *bench) error {
	rounds := 9
	if b.quick {
		rounds = 3
	}
	t, err := openTerminal(b, inRagtime)
	if err != nil {
		return err
	}
	run := func(dir string, argv ...string) (out []byte) {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, t.command().Env
		if out, err = cmd.Output(); err != nil {
			t.err = errors.Join(t.err, fmt.Errorf("%q: %w", argv, err))
		}
		return out
	}
	for _, files := range []int{100, 1} {
		repo := filepath.Join(b.dir, fmt.Sprint("shop", files))
		t.err = errors.Join(t.err, os.Mkdir(repo, 0o700), writeSources(repo, files, "price"))
		run(repo, "sh", "-ec", "git init -q; git add .; git -c user.name=b -c user.email=b@example.invalid commit -qm all")
		var ours, gits []float64
		for round := 0; round < rounds && t.err == nil; round++ {
			name, word := fmt.Sprint("w", files, "-", round), fmt.Sprint("cost", round)
			worktree := filepath.Join(repo+".worktrees", name)
			run(repo, b.rt, "new", "Rename it", "--name", name, "--run", "cat")
			t.err = errors.Join(t.err, writeSources(worktree, files, word))
			t.drain(200 * time.Millisecond)
			start := time.Now()
			run(worktree, "git", "diff")
			gits = append(gits, inMilliseconds(time.Since(start)))
			start = time.Now()
			t.send(prefixKey + "v")
			t.await(word)
			ours = append(ours, inMilliseconds(time.Since(start)))
			t.send("q")
			run(repo, b.rt, "discard", name)
		}
		if t.err == nil {
			result{what: fmt.Sprintf("first screen of a 20,000-line diff in %d files", files), unit: "ms", ours: median(ours),
				peerName: "`git diff`", peer: median(gits), atMost: 2}.print()
		}
	}
	return t.close()
}

// writeSources writes 40,000 lines, of which every fourth has the word. With another word, 20,000 lines are added or removed.
func writeSources(dir string, files int, word string) (err error) {
	for file := range files {
		var text strings.Builder
		for i := range 40_000 / files {
			if i%4 == 0 {
				fmt.Fprintf(&text, "\ttotal%d += item.%s * float64(counts[%d])\n", i, word, file)
			} else {
				fmt.Fprintf(&text, "\tcheck(order%d, limits[%d], %d)\n", i, file, i*7919%1000)
			}
		}
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("cart%03d.go", file)), []byte(text.String()), 0o600))
	}
	return err
}
