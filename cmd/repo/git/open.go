package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
)

// Version returns git's version, with an error if git is missing or too old for merge-tree --write-tree.
func Version(ctx context.Context) (string, error) {
	const needed = "worktrees and landing need git 2.38 or later"
	out, err := Repo{Dir: "/", callerEnv: os.Environ()}.run(ctx, "version")
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("git is not installed, and " + needed)
	} else if err != nil {
		return "", err
	}
	version := strings.TrimPrefix(out, "git version ")
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 38 {
		return version, fmt.Errorf("git is at %s, and %s", version, needed)
	}
	return version, nil
}

var versionSuffices atomic.Bool

// Open finds the checkout that dir is in, as git would. So dir must be the user's: for an agent's
// worktree, use Worktree. env must be the user's or the server's, since it can name programs for git to run.
func Open(ctx context.Context, dir string, env []string) (Repo, error) {
	if !versionSuffices.Load() {
		if _, err := Version(ctx); err != nil {
			return Repo{}, err
		}
		versionSuffices.Store(true)
	}
	r, known := recall(dir, env)
	if !known {
		var err error
		if r, err = find(ctx, dir, env); err != nil {
			return Repo{}, err
		}
		remember(dir, r)
	}
	r.callerEnv, r.commits = env, &sync.Map{}
	return r, nil
}

func find(ctx context.Context, dir string, env []string) (Repo, error) {
	r := Repo{Dir: dir, callerEnv: env}
	config := InBackground(ctx, r.readConfig) // before GitDir is set, and with it the overrides
	out, err := r.run(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-object-format", "--is-inside-work-tree", "--show-cdup")
	if err != nil {
		return Repo{}, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) < 4 || len(lines) > 5 {
		return Repo{}, fmt.Errorf("the path of the repository at %q has a line break", dir)
	}
	if r.config, err = config(); err != nil {
		return Repo{}, err
	}
	r.GitDir, r.CommonDir, r.Bare = lines[0], lines[1], lines[3] != "true"
	if r.noID = strings.Repeat("0", 40); lines[2] == "sha256" {
		r.noID = strings.Repeat("0", 64)
	}
	if r.Dir, err = filepath.EvalSymlinks(dir); !r.Bare {
		r.Dir = filepath.Join(r.Dir, lines[4])
	}
	return r, err
}

// At returns the checkout at top whose git directory is gitDir. Nothing in top is trusted.
func (r Repo) At(top, gitDir string) Repo {
	if r.trusted == "" {
		r.trusted = r.Dir
	}
	r.Dir, r.GitDir, r.Bare, r.asUser, r.index = top, gitDir, false, false, ""
	return r
}

// Worktrees returns the repository's linked worktrees by its own records, also those whose folder is gone.
func (r Repo) Worktrees() (all []Repo) {
	folder := filepath.Join(r.CommonDir, "worktrees")
	entries, _ := os.ReadDir(folder) // no folder, no worktrees
	for _, entry := range entries {
		gitDir := filepath.Join(folder, entry.Name())
		if top := TopOf(gitDir); top != "" {
			all = append(all, r.At(top, gitDir))
		}
	}
	return all
}

// Worktree returns the linked worktree whose top is there, whatever its own .git file says.
func (r Repo) Worktree(top string) (Repo, error) {
	if gitDir := Pointed(top); filepath.Dir(gitDir) == filepath.Join(r.CommonDir, "worktrees") && TopOf(gitDir) == top {
		return r.At(top, gitDir), nil
	}
	for _, w := range r.Worktrees() {
		if w.Dir == top {
			return w, nil
		}
	}
	return Repo{}, fmt.Errorf("%s is not a worktree of %s", top, r.CommonDir)
}

// TopOf returns where a linked worktree's git directory says that its files are, or "".
func TopOf(gitDir string) string {
	return strings.TrimSuffix(pointer(filepath.Join(gitDir, "gitdir"), ""), "/.git")
}

// Pointed returns the git directory that the .git file in top names, or "". It is not to be trusted.
func Pointed(top string) string { return pointer(filepath.Join(top, ".git"), "gitdir: ") }

// IsSparse reports whether the user's checkout at top may leave files out. It runs no git.
func IsSparse(top string) bool {
	return stampOf(filepath.Join(cmp.Or(Pointed(top), filepath.Join(top, ".git")), "info", "sparse-checkout")).exists()
}

// pointer returns the path that one of git's one-line files holds after a prefix, or "".
func pointer(file, prefix string) string {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<13 {
		return ""
	}
	text, _ := os.ReadFile(file) // an unreadable file points nowhere
	path, ok := strings.CutPrefix(strings.TrimSpace(string(text)), prefix)
	switch {
	case !ok || path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(file), path)
}
