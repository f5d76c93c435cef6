package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/term/confine"
)

// trashPrefix starts the name of a folder that is no worktree any more, and only waits to be deleted.
const trashPrefix = ".trash-"

// lock takes a lock on a directory, which a crash lets go of.
func lock(dir string, wait bool) (unlock func(), err error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	how := unix.LOCK_EX
	if !wait {
		how |= unix.LOCK_NB
	}
	if err := unix.Flock(int(f.Fd()), how); err != nil {
		f.Close()
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() {
		_ = unix.Flock(int(f.Fd()), unix.LOCK_UN) // a child that is just starting shares the descriptor
		f.Close()
	}, nil
}

func writable(dir string) error { return unix.Access(dir, unix.W_OK|unix.X_OK) }

// locked runs a step that adds or takes away worktrees.
func (p *Project) locked(step func() error) error {
	unlock, err := lock(p.Git.CommonDir, true)
	if err != nil {
		return err
	}
	defer unlock()
	return step()
}

// Sweep clears away what crashes and deletions by hand have left.
func (p *Project) Sweep(ctx context.Context) error {
	return p.locked(func() error {
		p.sweep(ctx)
		for _, folder := range p.folders() {
			_ = os.Remove(folder) // only if it is empty
		}
		return nil
	})
}

// sweep returns the worktrees that remain.
func (p *Project) sweep(ctx context.Context) []*Tree {
	trees := slices.DeleteFunc(p.all(ctx), func(t *Tree) bool { return t.clearIfAbandoned(ctx) })
	folders := append(p.folders(), p.Git.CommonDir)
	for _, t := range trees {
		if folder := filepath.Dir(t.Top); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder) // no folder, no trash
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), trashPrefix) || strings.HasPrefix(entry.Name(), makingPrefix) {
				_ = erase(filepath.Join(folder, entry.Name())) // the user was told the first time
			}
		}
	}
	return trees
}

// clearIfAbandoned clears a worktree whose folder is gone, or that is unfinished with nobody making it, and reports whether it did.
func (t *Tree) clearIfAbandoned(ctx context.Context) bool {
	if !t.Whole {
		unlock, err := lock(t.Git.GitDir, false)
		if err != nil {
			return errors.Is(err, fs.ErrNotExist)
		}
		defer unlock()
		if rec, ok := readRecord(t.Git.GitDir); ok { // its maker may have finished since it was read
			t.record = rec
		}
	}
	if t.Whole && (t.present() || t.lockedByUser()) {
		return false
	}
	t.clear(ctx)
	return true
}

func (t *Tree) lockedByUser() bool { return exists(filepath.Join(t.Git.GitDir, "locked")) }

// clear takes away a worktree that is not whole, and its branch unless that has work. What it cannot do, the next sweep tries.
func (t *Tree) clear(ctx context.Context) {
	if _, err := t.Delete(ctx); err == nil && t.Name != "" && !t.Queue {
		_, _ = t.project.dropSpentBranch(ctx, t.Name)
	}
}

// Delete takes the worktree away, whatever is in it, and leaves its branch. With an error, nothing
// has changed. If some files cannot be deleted, it is gone all the same, and left says where they are.
func (t *Tree) Delete(ctx context.Context) (left string, err error) {
	trash := filepath.Join(filepath.Dir(t.Top), trashPrefix+rand.Text()[:8])
	if err := t.moveOut(ctx, trash, filepath.Join(t.Git.CommonDir, filepath.Base(trash))); err != nil {
		return "", err
	}
	_ = erase(filepath.Join(t.Git.CommonDir, filepath.Base(trash))) // the next sweep tries again
	for _, nested := range t.Git.Worktrees() {
		if confine.Within(nested.Dir, t.Top) && !exists(nested.Dir) {
			_ = erase(nested.GitDir) // else git prunes it in time
		}
	}
	if erase(trash) != nil {
		return trash, nil
	}
	return "", nil
}

// moveOut ends the worktree with one rename, and then takes its git directory from git's list.
func (t *Tree) moveOut(ctx context.Context, filesTo, gitDirTo string) error {
	// An unfinished one is its own only once it points back: a crash may have come before its rename.
	if t.present() && (t.Whole || git.Pointed(t.Top) == t.Git.GitDir) {
		if err := os.Rename(t.Top, filesTo); err != nil {
			return err
		}
	}
	_ = erase(git.AsideOf(t.Top)) // it has no work, and what stays is in nobody's way
	if t.Landings > 0 {
		_ = t.project.Git.UpdateRefs(ctx, "ragtime", git.RefUpdate{Ref: t.baseRef()}) // one that stays keeps only what has landed
	}
	if link := project.Link(t.project.home, t.Top); sameFile(link, t.Git.GitDir) {
		_ = os.Remove(link) // one that leads nowhere does no harm
	}
	if os.Rename(t.Git.GitDir, gitDirTo) != nil { // as across two filesystems
		_ = erase(t.Git.GitDir)
	}
	return nil
}

// erase deletes a folder, even one with read-only folders in it, as Go's module cache has.
func erase(dir string) error {
	if err := os.RemoveAll(dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // what stays undeletable shows below
		}
		return nil
	})
	return os.RemoveAll(dir)
}
