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

func init() { suites["worktrees"] = benchWorktrees }

// benchWorktrees times rt new, rt diff and rt discard beside the git commands that do the same by hand.
func benchWorktrees(b *bench) (err error) {
	sizes := []int{2000, 100_000}
	if b.quick {
		sizes = sizes[:1]
	}
	env := []string{"HOME=" + b.dir, "RAGTIME_HOME=" + filepath.Join(b.dir, "h"), "PATH=" + os.Getenv("PATH")}
	timed := func(dir string, argv ...string) float64 {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, env
		start := time.Now()
		if out, failed := cmd.CombinedOutput(); failed != nil {
			err = errors.Join(err, fmt.Errorf("%q: %w: %s", argv, failed, out))
		}
		return inMilliseconds(time.Since(start))
	}
	timed(b.dir, b.rt, "start")
	defer timed(b.dir, b.rt, "stop")
	for _, files := range sizes {
		repo := filepath.Join(b.dir, fmt.Sprint("shop", files))
		for i := range files {
			path := filepath.Join(repo, fmt.Sprint("dir", i/50), fmt.Sprint("file", i))
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(strings.Repeat(path+"\n", 10)), 0o600))
		}
		timed(repo, "sh", "-ec", "git init -q; git add .; git -c user.name=b -c user.email=b@example.invalid -c gc.auto=0 commit -qm all; git gc -q")
		var made, added, diffed, byHand, discarded, removed []float64
		rounds := 5
		if files < 10_000 && !b.quick { // a short time needs more of them
			rounds = 21
		}
		for round := 0; round < rounds && err == nil; round++ {
			name := fmt.Sprint("w", files, "-", round)
			added = append(added, timed(repo, "git", "worktree", "add", "--quiet", "../"+name))
			made = append(made, timed(repo, b.rt, "new", "Change a file", "--name", name, "--run", "cat"))
			plain := filepath.Join(b.dir, name)
			for _, dir := range []string{plain, filepath.Join(repo+".worktrees", name)} {
				timed(dir, "sh", "-ec", "echo x >>dir0/file0; echo x >new")
			}
			byHand = append(byHand, timed(plain, "sh", "-ec", "git add -A; git diff --cached"))
			diffed = append(diffed, timed(repo, b.rt, "diff", name))
			discarded = append(discarded, timed(repo, b.rt, "discard", name))
			removed = append(removed, timed(plain, "sh", "-ec", "git -c user.name=b -c user.email=b@example.invalid commit -qm kept; git worktree remove ."))
		}
		if err != nil {
			return err
		}
		result{what: fmt.Sprintf("`rt new`, %d files", files), unit: "ms", ours: median(made), peerName: "`git worktree add`", peer: median(added), atMost: 1.3}.print()
		result{what: fmt.Sprintf("`rt diff`, %d files", files), unit: "ms", ours: median(diffed), peerName: "`git add -A; git diff --cached`", peer: median(byHand), atMost: 1.5}.print()
		result{what: fmt.Sprintf("`rt discard`, %d files", files), unit: "ms", ours: median(discarded), peerName: "`git commit; git worktree remove`", peer: median(removed)}.print()
	}
	return err
}
