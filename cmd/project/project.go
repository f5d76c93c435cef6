// Package project says which project a directory belongs to. A project is a
// git repository with its worktrees, or a folder with .ragtime/ in it, and is
// known by its root directory. The package reads a few files, runs no program,
// and never looks inside the server's own mount.
package project

import (
	"os"
	"path/filepath"
	"strings"

	"ragtime/cmd/home"
)

// Folder is the folder in a project's root that holds its rules and team file.
const Folder = ".ragtime"

// Of returns the root of the nearest project at or above dir, or "". Symbolic
// links are resolved, and a place in a linked worktree counts as the same
// place in the main one.
func Of(h home.Home, dir string) string {
	d := diskOf(h)
	var marked string // the nearest folder with .ragtime/
	for dir := range d.upwards(dir) {
		if dir == d.home || d.holdsHome(dir) {
			break
		}
		if marked == "" && d.isDir(filepath.Join(dir, Folder)) {
			marked = dir
		}
		if gitDir := d.gitDir(dir); gitDir != "" {
			return filepath.Join(d.mainWorktree(dir, gitDir), strings.TrimPrefix(marked, dir))
		}
	}
	return marked
}

// Name is what people call the project with this root.
func Name(root string) string {
	if root == "" {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(root), ".git")
}

// Branch returns the branch that is checked out at dir, or "".
func Branch(h home.Home, dir string) string {
	d := diskOf(h)
	for dir := range d.upwards(dir) {
		if gitDir := d.gitDir(dir); gitDir != "" {
			branch, ok := strings.CutPrefix(d.line(filepath.Join(gitDir, "HEAD")), "ref: refs/heads/")
			if !ok || branch == ".invalid" { // detached, or kept in a reftable
				return ""
			}
			return branch
		}
	}
	return ""
}

// holdsHome reports whether the .ragtime/ in dir is a server's home, ours or another's.
func (d disk) holdsHome(dir string) bool {
	folder := d.resolve(filepath.Join(dir, Folder))
	if folder == "" {
		return false
	}
	_, err := os.Lstat(home.Home(folder).Database())
	return folder == d.home || err == nil
}

// gitDir returns the git directory of the worktree whose top is dir, or "".
func (d disk) gitDir(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	if target, ok := strings.CutPrefix(d.line(dotGit), "gitdir: "); ok {
		dotGit = from(dir, target)
	}
	if d.line(filepath.Join(dotGit, "HEAD")) == "" {
		return ""
	}
	return dotGit
}

// mainWorktree returns the top of the repository that the worktree at top belongs to.
func (d disk) mainWorktree(top, gitDir string) string {
	link := d.line(filepath.Join(gitDir, "commondir"))
	if link == "" {
		return top
	}
	common := d.resolve(from(gitDir, link))
	switch {
	case common == "":
		return top
	case filepath.Base(common) == ".git":
		return filepath.Dir(common)
	}
	return common // a bare repository
}

// from resolves a path that was written in dir.
func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}
