package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"ragtime/cmd/repo/git"
)

const includeFile = ".worktreeinclude"

// provided holds the paths that Ragtime put into a worktree, which are not the agent's work. A
// folder ends in /. The time of the file that keeps it is when the last of them was made.
type provided map[string]origin

type origin byte

const (
	included       origin = 'i'
	bySetup        origin = 's'
	deletedBySetup origin = 'd'
)

func (t *Tree) providedPath() string { return filepath.Join(t.Git.GitDir, "ragtime-provided") }

func (t *Tree) saveProvided(given provided) error {
	var list []byte
	for path, from := range given {
		list = fmt.Appendf(list, "%c%s\x00", from, path)
	}
	return git.WriteFile(t.providedPath(), list)
}

func (t *Tree) loadProvided() (given provided, ended time.Time) {
	given = provided{}
	if info, err := os.Stat(t.providedPath()); err == nil {
		list, _ := os.ReadFile(t.providedPath()) // with an unread list, all is the agent's
		for _, entry := range git.Fields(string(list)) {
			given[entry[1:]] = origin(entry[0])
		}
		ended = info.ModTime()
	}
	return given, ended
}

// covers reports whether a path is listed, or a folder that it is in.
func (given provided) covers(path string) bool {
	for i := range len(path) {
		if path[i] == '/' && given[path[:i+1]] != 0 {
			return true
		}
	}
	return given[path] != 0
}

// Provided returns a test for paths that are as setup left them, or that .worktreeinclude copied.
// Those may be secrets, so they count even when they have been edited.
func (t *Tree) Provided() func(path string) bool {
	given, ended := t.loadProvided()
	return func(path string) bool {
		if from := given[path]; from == included || !given.covers(path) {
			return from == included
		}
		info, err := os.Lstat(filepath.Join(t.Top, path))
		if err != nil {
			return given[path] == deletedBySetup
		}
		return !info.ModTime().After(ended)
	}
}

// Snapshot stores all that is in the worktree, but for what setup or .worktreeinclude put there.
func (t *Tree) Snapshot(ctx context.Context) (git.Snapshot, error) {
	return t.Git.Snapshot(ctx, t.Provided())
}

// ignored lists the files and whole folders that git ignores.
func (t *Tree) ignored(ctx context.Context) (paths []string, err error) {
	out, err := t.Git.Run(ctx, "status", "--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all", "--ignore-submodules=all")
	for _, entry := range git.Fields(out) {
		if path, ok := strings.CutPrefix(entry, "!! "); ok {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// include copies from the user's checkout the files that .worktreeinclude lists and git ignores.
func (t *Tree) include(ctx context.Context) error {
	users := t.project.Git
	if users.Bare || !exists(filepath.Join(users.Dir, includeFile)) {
		return nil
	}
	if text, err := os.ReadFile(filepath.Join(users.Dir, includeFile)); err != nil {
		return err
	} else if regexp.MustCompile(`\x00|\r[^\r\n]`).Match(text) { // git would match nothing, and say nothing
		return fmt.Errorf("%s/%s is not UTF-8 text with LF or CRLF line ends: save it as that", users.Dir, includeFile)
	}
	listed, err := users.Run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+includeFile)
	if listed == "" {
		return err
	}
	// This command takes no literal paths, but ./ keeps a leading colon from meaning anything.
	paths, err := users.Do(ctx, git.Cmd{
		Args: []string{"check-ignore", "-z", "--stdin", "--no-index"}, Env: []string{"GIT_LITERAL_PATHSPECS=0"},
		Stdin: "./" + strings.Join(git.Fields(listed), "\x00./") + "\x00",
	})
	if err != nil && !git.Exited(err, 1) {
		return err
	}
	root, err := os.OpenRoot(t.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	given := provided{}
	for _, path := range git.Fields(paths) {
		path = strings.TrimPrefix(path, "./")
		if _, err := root.Lstat(path); err == nil || strings.HasSuffix(path, "/") { // checked out, or a repository of its own
			continue
		}
		if err := errors.Join(copyInto(root, users.Dir, path), ctx.Err()); err != nil {
			return fmt.Errorf("%s: %w", includeFile, err)
		}
		given[path] = included
	}
	return t.saveProvided(given)
}

func copyInto(root *os.Root, from, path string) error {
	source := filepath.Join(from, path)
	info, err := os.Lstat(source)
	if err == nil {
		err = root.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(source)
		return errors.Join(err, root.Symlink(target, path))
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// setUp runs the script, and notes what it leaves.
func (t *Tree) setUp(ctx context.Context, setup Setup) error {
	if setup.Script == "" {
		return nil
	}
	before, err := t.uncommitted(ctx)
	if err != nil {
		return err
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
	maps.DeleteFunc(after, func(path string, _ origin) bool { return t.Whole && before[path] != 0 || given[path] != 0 })
	maps.Copy(given, after)
	t.SetUp = true
	return t.saveProvided(given)
}

// uncommitted lists all that differs from the commit, as if setup had done it.
func (t *Tree) uncommitted(ctx context.Context) (provided, error) {
	loose, err := t.Git.Loose(ctx)
	ignored, err2 := t.ignored(ctx)
	paths := provided{}
	for _, path := range append(loose, ignored...) {
		if paths[path] = bySetup; !exists(filepath.Join(t.Top, path)) {
			paths[path] = deletedBySetup
		}
	}
	return paths, errors.Join(err, err2)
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
