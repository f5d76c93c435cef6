package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/term/confine"
	"ragtime/term/proc"
)

// otherHome returns the home that the worktree belongs to, if that is not this one. A home that no longer
// has its link to the worktree has been deleted or moved, and has no claim.
func (t *Tree) otherHome() string {
	if t.Home == "" || t.Home == string(t.project.home) || sameFile(t.Home, string(t.project.home)) ||
		!exists(project.Link(home.Home(t.Home), t.Top)) {
		return ""
	}
	return t.Home
}

// claim makes the worktree this home's.
func (t *Tree) claim() error {
	if err := t.link(); err != nil || t.Home == string(t.project.home) {
		return err
	}
	t.Home = string(t.project.home)
	return t.save()
}

// link tells the home where the worktree's git directory is.
func (t *Tree) link() error {
	link := project.Link(t.project.home, t.Top)
	if target, _ := os.Readlink(link); target == t.Git.GitDir {
		return nil
	}
	_ = os.Remove(link) // there may be none
	return errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(t.Git.GitDir, link))
}

// checkNotOtherHomes refuses a name whose worktree another home has.
func (p *Project) checkNotOtherHomes(name string) error {
	for _, w := range p.Git.Worktrees() {
		if rec, ok := readRecord(w.GitDir); ok && strings.EqualFold(rec.Name, name) {
			if other := p.tree(rec, w).otherHome(); other != "" {
				return fmt.Errorf("the worktree %s belongs to the home %s: use that home, or another name", w.Dir, other)
			}
		}
	}
	return nil
}

// branchFor starts the reflog's entry that says which home a branch is for.
const branchFor = "ragtime: for "

// ClaimBranch puts a branch at a commit, for this home. It moves no files.
func (p *Project) ClaimBranch(ctx context.Context, branch, commit string) error {
	return p.Git.UpdateRefs(ctx, branchFor+string(p.home), git.RefUpdate{Ref: git.Heads + branch, To: commit})
}

// OtherHomeOf returns the home that last claimed a branch, if that is another and still there.
func (p *Project) OtherHomeOf(ctx context.Context, branch string) string {
	moves, _ := p.Git.Reflog(ctx, git.Heads+branch) // with no reflog, nobody has claimed it
	for _, move := range moves {
		if other, ok := strings.CutPrefix(move.Reason, branchFor); ok {
			if sameFile(other, string(p.home)) || !exists(other) {
				break
			}
			return other
		}
	}
	return ""
}

// keepPrivate closes a folder to whoever cannot read the project, in its main checkout or in the user's.
func (p *Project) keepPrivate(folder string) error {
	info, err := os.Stat(folder)
	if err != nil {
		return err
	}
	group := func(info os.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Gid }
	mode := info.Mode()
	for _, dir := range []string{p.Root, p.Folder()} {
		for ; !confine.Within(folder, dir) && dir != "/"; dir = filepath.Dir(dir) { // those above both guard both
			guard, err := os.Stat(dir)
			if err != nil {
				continue
			}
			open := guard.Mode().Perm()
			if group(guard) != group(info) {
				open = open&0o007 | open&0o007<<3
			}
			for _, class := range []os.FileMode{0o070, 0o007} {
				if open&class&0o111 == 0 {
					mode &^= class
				} else {
					mode &^= class &^ open & 0o444
				}
			}
		}
	}
	if mode == info.Mode() {
		return nil
	}
	return os.Chmod(folder, mode)
}

// usedBy names a program that is running in the worktree, or returns "".
func (t *Tree) usedBy() string {
	for _, pid := range proc.IDs() {
		if pid != os.Getpid() && slices.ContainsFunc(proc.Paths(pid), func(path string) bool { return confine.Within(path, t.Top) }) {
			return fmt.Sprintf("%s (process %d)", proc.Name(pid), pid)
		}
	}
	return ""
}

// GitRuns reports whether a git is at work in the worktree.
func (t *Tree) GitRuns() bool {
	return slices.ContainsFunc(proc.IDs(), func(pid int) bool {
		return strings.HasPrefix(proc.Name(pid), "git") && confine.Within(proc.Dir(pid), t.Top)
	})
}

// EnvAt returns the variables of the worktree that dir is in, if it is in one. It runs no git.
func EnvAt(h home.Home, dir string) []string {
	if port := PortAt(h, dir); port != 0 {
		return (&Tree{record: record{Port: port}}).Env()
	}
	return nil
}

// PortAt returns the first port of the worktree that dir is in, or 0.
func PortAt(h home.Home, dir string) int {
	_, gitDir := project.WorktreeAt(h, dir)
	if gitDir == "" {
		return 0
	}
	rec, _ := readRecord(gitDir)
	return rec.Port
}
