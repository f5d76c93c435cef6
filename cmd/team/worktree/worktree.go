// Package worktree gives an agent a git worktree and a branch of its own, under
// .ragtime/worktrees/ in its project, and removes one only if no work is lost.
package worktree

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"ragtime/cmd/project"
)

const branchPrefix = "rt/"

// Repo is a project that is in a git repository.
type Repo struct {
	Root string   // the project's root
	Env  []string // for git and for setup
}

// Tree is one agent's worktree.
type Tree struct {
	repo   Repo
	Top    string // the top of the worktree
	Branch string
}

// Tree names a worktree, which need not exist.
func (r Repo) Tree(name string) Tree {
	return Tree{repo: r, Top: filepath.Join(r.folder(), name), Branch: branchPrefix + name}
}

func (r Repo) folder() string { return filepath.Join(r.Root, project.Folder, "worktrees") }

// Trees returns the worktrees that exist.
func (r Repo) Trees() (trees []Tree) {
	entries, _ := os.ReadDir(r.folder()) // no folder, no worktrees
	for _, entry := range entries {
		if t := r.Tree(entry.Name()); t.Exists() {
			trees = append(trees, t)
		}
	}
	return trees
}

// Check says why the project can have no worktrees.
func (r Repo) Check(ctx context.Context) error {
	if _, err := r.git(ctx, r.Root, "rev-parse", "--git-dir"); err != nil {
		return fmt.Errorf("a worktree needs %s to be in a git repository: %w", r.Root, err)
	}
	if !r.has(ctx, "HEAD") {
		return fmt.Errorf("a worktree starts from a commit, and %s has none yet: make one", r.Root)
	}
	return nil
}

func (r Repo) has(ctx context.Context, revision string) bool {
	_, err := r.git(ctx, r.Root, "rev-parse", "--quiet", "--verify", revision)
	return err == nil
}

// Exists reports whether the worktree is there.
func (t Tree) Exists() bool {
	_, err := os.Lstat(filepath.Join(t.Top, ".git"))
	return err == nil
}

// Unused reports whether neither the worktree nor its branch exists.
func (t Tree) Unused(ctx context.Context) bool {
	return !t.Exists() && !t.repo.has(ctx, "refs/heads/"+t.Branch)
}

// Open makes the worktree if it is missing, on the branch that an earlier one
// left or on a new one from the project's HEAD. It returns the place in it that
// stands for the project's root. Calls for one repository must not overlap.
func (t Tree) Open(ctx context.Context) (dir string, err error) {
	r := t.repo
	if !t.Exists() {
		if err := t.add(ctx); err != nil {
			return "", err
		}
	}
	prefix, err := r.git(ctx, r.Root, "rev-parse", "--show-prefix")
	if err != nil || prefix == "" {
		return t.Top, err
	}
	// Only this folder makes a part of a repository a project, and it may not be committed.
	dir = filepath.Join(t.Top, prefix)
	return dir, os.MkdirAll(filepath.Join(dir, project.Folder), 0o777)
}

func (t Tree) add(ctx context.Context) error {
	r := t.repo
	if err := os.MkdirAll(r.folder(), 0o777); err != nil {
		return err
	}
	ignore := filepath.Join(r.folder(), ".gitignore")
	if _, err := os.Lstat(ignore); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(ignore, []byte("*\n"), 0o666); err != nil {
			return err
		}
	}
	if _, err := os.Lstat(t.Top); err != nil {
		_, _ = r.git(ctx, r.Root, "worktree", "remove", t.Top) // git may still list one that was deleted by hand
	}
	args := []string{"worktree", "add", "--quiet", "-b", t.Branch, t.Top, "HEAD"}
	if r.has(ctx, "refs/heads/"+t.Branch) {
		args = []string{"worktree", "add", "--quiet", t.Top, t.Branch}
	}
	// A checkout that is cut short would later pass for the agent's own deletions.
	_, err := r.git(context.WithoutCancel(ctx), r.Root, args...)
	return err
}

// CatchUp brings a worktree that has no work of its own to the project's HEAD.
func (t Tree) CatchUp(ctx context.Context) {
	r := t.repo
	head, err := r.git(ctx, r.Root, "rev-parse", "HEAD")
	changes, err2 := r.git(ctx, t.Top, "status", "--porcelain", "--untracked-files=no")
	if err == nil && err2 == nil && changes == "" {
		_, _ = r.git(ctx, t.Top, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", head) // refuses if the branch has moved on
	}
}

func (r Repo) git(ctx context.Context, dir string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := command(ctx, r.Env, "git", append([]string{"-C", dir}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("git %s: %s", args[0], cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimSuffix(stdout.String(), "\n"), nil
}
