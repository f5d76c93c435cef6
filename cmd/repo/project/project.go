// Package project says which project a directory belongs to. A project is a
// git repository with all its checkouts, or a folder with .ragtime/ in it, and
// is known by its root directory. The package reads a few files, runs no
// program, and never looks inside the server's own mount.
package project

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"ragtime/cmd/home"
	"ragtime/rules/yamlfile"
)

// Folder is the folder in a project's root that holds its rules and team file.
const Folder = ".ragtime"

// Place is how a directory stands to its project. Outside any project it is empty.
type Place struct {
	Root string // names the project: its folder in the main checkout
	// Top is the top of the checkout that the directory is in, or "" if git has no part in the project.
	Top string
	// Prefix leads from the top of any checkout to the project's folder: "" or such as "/api".
	Prefix string
	// Checkout is the top of the user's checkout: Top, or for a worktree of Ragtime's the one that it was made from.
	Checkout string
	// Worktree is Top, if that is a worktree of Ragtime's.
	Worktree string
}

// Of returns the root of the nearest project at or above dir, or "".
func Of(h home.Home, dir string) string { return At(h, dir).Root }

// At finds the nearest project at or above dir. Symbolic links are resolved.
func At(h home.Home, dir string) Place {
	d := diskOf(h)
	var marked string // the nearest folder with .ragtime/
	for dir, gitDir := range d.checkouts(dir) {
		if dir == d.home || d.holdsHome(dir) {
			break
		}
		if marked == "" && d.isDir(filepath.Join(dir, Folder)) {
			marked = dir
		}
		if gitDir != "" {
			return d.place(dir, gitDir, strings.TrimPrefix(marked, dir))
		}
	}
	return Place{Root: marked}
}

// Files returns the folder whose .ragtime/ holds the project's rules and team file: the one in the
// user's checkout. Where they are not committed, only the root has them. If there are none, it is "".
func (p Place) Files(h home.Home) string {
	d := diskOf(h)
	for _, dir := range []string{p.Dir(), p.Root} {
		if dir != "" && d.hasFiles(filepath.Join(dir, Folder)) {
			return dir
		}
	}
	return ""
}

func (d disk) hasFiles(folder string) bool {
	folder = d.resolve(folder)
	team := filepath.Join(folder, "team.yaml")
	return folder != "" && (d.resolve(team) != "" || d.isDir(filepath.Join(folder, "rules")) || yamlfile.Misnamed(team) != nil)
}

// Dir is the project's folder in the user's checkout.
func (p Place) Dir() string { return cmp.Or(p.Checkout+p.Prefix, p.Root) }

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
	for _, gitDir := range d.checkouts(dir) {
		if gitDir != "" {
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
