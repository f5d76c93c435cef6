package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/repo/git"
)

// provided holds the paths that Ragtime put into a worktree, which are not the agent's work. A
// folder ends in /. The time of the file that keeps it is when the last of them was made.
type provided map[string]provision

type provision struct {
	from origin
	sum  string   // of a file, by which it is known again after a rebase or a stash has rewritten it, or in a copy
	keys []string // the sums of those that a file has
}

type origin byte

const (
	included       origin = 'i'
	bySetup        origin = 's'
	deletedBySetup origin = 'd'

	sumMark = '=' // in the list, it starts the sum of the path before
	keyMark = '#' // and this, that of a key in it
)

func (t *Tree) providedPath() string { return filepath.Join(t.Git.GitDir, "ragtime-provided") }

func (t *Tree) saveProvided(given provided) error {
	var list []byte
	for path, p := range given {
		if list = fmt.Appendf(list, "%c%s\x00", p.from, path); p.sum != "" {
			list = fmt.Appendf(list, "%c%s\x00", sumMark, p.sum)
		}
		for _, key := range p.keys {
			list = fmt.Appendf(list, "%c%s\x00", keyMark, key)
		}
	}
	return git.WriteFile(t.providedPath(), list)
}

func (t *Tree) loadProvided() (given provided, ended time.Time) {
	given = provided{}
	if info, err := os.Stat(t.providedPath()); err == nil {
		list, _ := os.ReadFile(t.providedPath()) // with an unread list, all is the agent's
		var path string
		for _, entry := range git.Fields(string(list)) {
			p := given[path]
			switch entry[0] {
			case sumMark:
				p.sum = entry[1:]
			case keyMark:
				p.keys = append(p.keys, entry[1:])
			default:
				path, p = entry[1:], provision{from: origin(entry[0])}
			}
			given[path] = p
		}
		ended = info.ModTime()
	}
	return given, ended
}

// of returns how a path was provided, itself or with a folder that it is in.
func (given provided) of(path string) provision {
	for i := range len(path) {
		if p, ok := given[path[:i+1]]; ok && path[i] == '/' {
			return p
		}
	}
	return given[path]
}

// Provided returns a test for paths that are as setup left them, or that .worktreeinclude copied.
// Those may be secrets, so they count even when they have been edited.
func (t *Tree) Provided() func(path string) bool {
	given, ended := t.loadProvided()
	return func(path string) bool {
		p := given.of(path)
		if p.from == included || p.from == 0 {
			return p.from == included
		}
		file := filepath.Join(t.Top, path)
		info, err := os.Lstat(file)
		if err != nil {
			return p.from == deletedBySetup
		}
		return p.unchanged(file, info, ended)
	}
}

func (p provision) unchanged(file string, info os.FileInfo, ended time.Time) bool {
	if p.sum == "" {
		return !info.ModTime().After(ended)
	}
	stamp, sum, _ := strings.Cut(p.sum, " ")
	return stamp == stampOf(info) && info.ModTime().Before(ended) || sum == sumOf(file, info)
}

func stampOf(info os.FileInfo) string { return fmt.Sprint(info.Size(), "@", info.ModTime().UnixNano()) }

// sumOf returns "" for what is no file or link, or cannot be read.
func sumOf(file string, info os.FileInfo) string {
	sum := sha256.New()
	if target, err := os.Readlink(file); err == nil {
		fmt.Fprint(sum, "link to ", target)
	} else if !info.Mode().IsRegular() {
		return ""
	} else if f, err := os.Open(file); err != nil {
		return ""
	} else if _, err := io.Copy(sum, f); errors.Join(err, f.Close()) != nil {
		return ""
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// provisionOf describes what is now at a path.
func (t *Tree) provisionOf(path string, from origin) provision {
	const largestSecret = 1 << 20
	file := filepath.Join(t.Top, path)
	info, err := os.Lstat(file)
	if err != nil && from == bySetup {
		return provision{from: deletedBySetup}
	} else if err != nil || from == included && info.Size() > largestSecret {
		return provision{from: from}
	} else if sum := sumOf(file, info); sum != "" {
		return provision{from, stampOf(info) + " " + sum, keysIn(file, info)}
	}
	return provision{from: from}
}

// Snapshot stores all that is in the worktree, but for what setup or .worktreeinclude put there.
func (t *Tree) Snapshot(ctx context.Context) (git.Snapshot, error) {
	return t.Git.Snapshot(ctx, t.Provided())
}

// include copies from the user's checkout the files that .worktreeinclude lists and git ignores.
func (t *Tree) include(ctx context.Context, say func(string)) error {
	paths, err := t.project.included(ctx)
	if err == nil {
		paths, err = t.project.copyIncluded(ctx, t.Top, paths, say)
	}
	if len(paths) == 0 || err != nil {
		return err
	}
	given := provided{}
	for _, path := range paths {
		given[path] = t.provisionOf(path, included)
	}
	return t.saveProvided(given)
}

// setUp runs the script, and notes what it leaves.
func (t *Tree) setUp(ctx context.Context, setup Setup) error {
	if setup.Script == "" {
		return nil
	}
	var before []string
	if t.Whole {
		var err error
		if before, err = t.uncommitted(ctx); err != nil {
			return err
		}
	}
	setup.say("running setup in %s", t.Shown())
	env := append(t.Env(), "RAGTIME_PROJECT="+t.project.Git.Dir+t.Prefix, "PWD="+t.Dir)
	if err := setup.Run(ctx, []string{"/bin/sh", "-ec", setup.Script}, t.Dir, env); err != nil {
		return err
	}
	after, err := t.uncommitted(ctx)
	if err != nil {
		return err
	}
	given, _ := t.loadProvided()
	for path, p := range given { // setup may have added to what was copied
		given[path] = t.provisionOf(path, p.from)
	}
	for _, path := range after {
		if given.of(path).from == 0 && !slices.Contains(before, path) {
			given[path] = t.provisionOf(path, bySetup)
		}
	}
	if t.SetUpAt, err = t.Git.Resolve(ctx, "HEAD"); err != nil {
		return err
	}
	t.SetUp = true
	return t.saveProvided(given)
}

// uncommitted lists all that differs from the commit, ignored files too.
func (t *Tree) uncommitted(ctx context.Context) ([]string, error) {
	ignored := git.InBackground(ctx, t.Git.Ignored)
	loose, err := t.Git.Loose(ctx)
	more, unread := ignored()
	return append(loose, more...), errors.Join(err, unread)
}

// setUpLate runs a setup that was added after the worktree was made, unless it could run an agent's code.
func (t *Tree) setUpLate(ctx context.Context, setup Setup) error {
	if t.SetUp || setup.Script == "" {
		return nil
	}
	s, err := t.Snapshot(ctx)
	if err != nil {
		return err
	}
	if users, _ := t.project.Git.IsAncestor(ctx, s.Head, "HEAD"); s.Dirty || !users {
		setup.say("setup has not run in %s, which has work in it: look at that, and run it there yourself", t.Shown())
		return nil
	}
	if err := t.setUp(ctx, setup); err != nil {
		return err
	}
	return t.save()
}

// Shown is the worktree's path as people are told it: from the user's checkout, if it is near.
func (t *Tree) Shown() string {
	if path, err := filepath.Rel(t.project.Git.Dir+t.Prefix, t.Top); err == nil && !strings.HasPrefix(path, "../../") {
		return path
	}
	return t.Top
}
