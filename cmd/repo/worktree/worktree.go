// Package worktree gives an agent a git worktree and a branch of its own, beside the user's
// checkout, and removes one only if no work is lost.
//
// A worktree is whole or absent. It exists from the moment that its record says so, which is after
// its setup, until its folder is renamed for deletion. Whatever a crash leaves on either side of
// those moments, the next call that changes worktrees clears away. The record is in the worktree's
// git directory, so it goes with it.
package worktree

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/term/confine"
)

const (
	branchPrefix = "rt/"
	recordFile   = "ragtime.json"
	// queueName is that of the first slot. No agent's worktree can have it, since rt/landed is taken.
	queueName = "landed"
)

// Project is a project in a git repository, as seen from one of the user's checkouts.
type Project struct {
	Root string
	Git  git.Repo // the user's checkout

	home   home.Home
	prefix string // from the top of a checkout to the project's folder
}

// Open finds the project that dir is in. From one of Ragtime's worktrees, it takes the checkout that this was made from.
func Open(ctx context.Context, h home.Home, dir string, env []string) (*Project, error) {
	place := project.At(h, dir)
	if place.Top == "" {
		return nil, fmt.Errorf("a worktree needs %s to be in a git repository", dir)
	}
	repo, err := git.Open(ctx, place.Checkout, env)
	if err != nil {
		return nil, err
	}
	return &Project{Root: place.Root, Git: repo, home: h, prefix: place.Prefix}, nil
}

// Folder is the project's folder in the user's checkout.
func (p *Project) Folder() string { return p.Git.Dir + p.prefix }

// Tree is one worktree.
type Tree struct {
	record
	Top    string
	Dir    string // the project's folder in it
	Branch string // its own, though another may be checked out. The queue's has none
	Git    git.Repo
	// The call that returned it made it: New from the user's HEAD, Revived on a branch with unmerged work.
	New, Revived bool

	project *Project
}

type record struct {
	Name   string `json:"name"`
	Home   string `json:"home,omitempty"` // whose it is; no other home sees it
	Prefix string `json:"prefix,omitempty"`
	From   string `json:"from,omitempty"`  // the branch that it started from
	Base   string `json:"base"`            // the commit that its work is counted from
	Title  string `json:"title,omitempty"` // what it was made for
	Port   int    `json:"port,omitempty"`
	Whole  bool   `json:"whole"`
	SetUp  bool   `json:"set_up,omitempty"`
	Queue  bool   `json:"queue,omitempty"` // an earlier release ran its checks here. The first slot replaces it

	SetUpAt  string `json:"set_up_at,omitempty"` // the commit that setup ran on
	Earlier  string `json:"earlier,omitempty"`   // the work that its branch had before it was made
	Landings int    `json:"landings,omitempty"`  // how often its own work has landed
	// Stashes are the repository's as they were at the last landing. One that is not among them was made since.
	Stashes []string `json:"stashes,omitempty"`
}

func (p *Project) tree(rec record, w git.Repo) *Tree {
	t := &Tree{record: rec, Top: w.Dir, Dir: w.Dir + rec.Prefix, Git: w, project: p}
	if !rec.Queue {
		t.Branch = branchPrefix + rec.Name
	}
	return t
}

func readRecord(gitDir string) (rec record, ok bool) {
	data, err := os.ReadFile(filepath.Join(gitDir, recordFile))
	ok = err == nil && json.Unmarshal(data, &rec) == nil
	return rec, ok
}

func (t *Tree) save() error {
	data, _ := json.Marshal(t.record) // plain fields cannot fail
	return git.WriteFile(filepath.Join(t.Git.GitDir, recordFile), data)
}

// Env returns the variables that programs in the worktree get.
func (t *Tree) Env() []string { return []string{fmt.Sprint("RAGTIME_PORT=", t.Port)} }

// CheckName says why a session's name cannot be a worktree's.
func CheckName(name string) error {
	switch {
	case slices.Contains([]string{queueName, "task", "kept"}, strings.ToLower(name)), strings.HasPrefix(strings.ToLower(name), queueName+"."):
		return fmt.Errorf("the branch %s%s is kept for landing: choose another name", branchPrefix, name)
	case name == "" || strings.ContainsAny(name[:1], ".-") || strings.Contains(name, "/") ||
		strings.Contains(name, "..") || strings.HasSuffix(name, ".") || strings.HasSuffix(name, ".lock"):
		return fmt.Errorf("git cannot name a branch after %s: choose another name", name)
	}
	return nil
}

// all returns the home's worktrees in the repository, in whatever state, and mends what a rename has broken.
func (p *Project) all(ctx context.Context) (trees []*Tree) {
	for _, w := range p.Git.Worktrees() {
		if rec, ok := readRecord(w.GitDir); ok || strings.HasPrefix(filepath.Base(w.Dir), makingPrefix) {
			if t := p.tree(rec, w); t.otherHome() == "" {
				trees = append(trees, t.followRename(ctx))
			}
		}
	}
	return trees
}

// followRename finds the worktree again when its folder or the project's has been renamed.
func (t *Tree) followRename(ctx context.Context) *Tree {
	p := t.project
	if !t.Whole {
		return t
	}
	if !exists(t.Top) {
		parent := filepath.Dir(strings.TrimSuffix(p.Root, p.prefix))
		formerly := filepath.Join(parent, filepath.Base(filepath.Dir(t.Top)))               // if the folder above was renamed too
		within := filepath.Join(p.Root, project.Folder, filepath.Base(filepath.Dir(t.Top))) // if it is in the project, and moved with it
		for _, folder := range append(p.folders(), formerly, within) {
			if top := filepath.Join(folder, t.Name); filepath.Base(git.Pointed(top)) == filepath.Base(t.Git.GitDir) {
				t = p.tree(t.record, p.Git.At(top, t.Git.GitDir))
			}
		}
	}
	if !t.present() {
		return t
	}
	if git.Pointed(t.Top) != t.Git.GitDir || git.TopOf(t.Git.GitDir) != t.Top {
		_ = t.Git.Relink(ctx) // only the agent's own git needs it
	}
	if t.Home == "" { // any home may have made it, so it is the first's to start an agent there
		_ = t.link() // the next call tries again
	} else {
		_ = t.claim()
	}
	return t
}

// present reports whether the folder is there. In a copy of a repository, the folders are the original's.
func (t *Tree) present() bool {
	other := git.Pointed(t.Top)
	copied := other != "" && !sameFile(other, t.Git.GitDir) && git.TopOf(other) == t.Top && !confine.Within(other, t.Top)
	return exists(t.Top) && !copied
}

// Trees returns the project's worktrees for agents, by name.
func (p *Project) Trees(ctx context.Context) []*Tree {
	trees := slices.DeleteFunc(p.all(ctx), func(t *Tree) bool { return !t.Whole || t.Queue || t.Prefix != p.prefix || !t.present() })
	slices.SortFunc(trees, func(a, b *Tree) int { return strings.Compare(a.Name, b.Name) })
	return trees
}

// Tree returns the worktree with that name. If there is none, the error is fs.ErrNotExist.
func (p *Project) Tree(ctx context.Context, name string) (*Tree, error) {
	for _, folder := range p.folders() {
		if t := p.treeIfSound(filepath.Join(folder, name)); t != nil && t.Name == name {
			return t, nil
		}
	}
	names := []string{}
	for _, t := range p.Trees(ctx) {
		if t.Name == name {
			return t, nil
		}
		names = append(names, t.Name)
	}
	if err := p.checkNotOtherHomes(name); err != nil {
		return nil, missing(err.Error())
	}
	if tip, _ := p.Git.Resolve(ctx, git.Heads+branchPrefix+name); tip != "" && CheckName(name) == nil {
		return nil, missing(fmt.Sprintf("of the worktree %s, only the branch is left: bring its work in with `git merge %s%[1]s`", name, branchPrefix))
	}
	if len(names) == 0 {
		return nil, missing(fmt.Sprintf("%s has no worktree %s, nor any other", p.Root, name))
	}
	return nil, missing(fmt.Sprintf("%s has no worktree %s; it has %s", p.Root, name, strings.Join(names, ", ")))
}

type missing string

func (m missing) Error() string { return string(m) }
func (missing) Unwrap() error   { return fs.ErrNotExist }

// TreeAt returns the agent's worktree that dir is in, or nil.
func (p *Project) TreeAt(ctx context.Context, dir string) *Tree {
	if t := p.treeIfSound(dir); t != nil {
		return t
	}
	for _, t := range p.Trees(ctx) {
		if confine.Within(dir, t.Top) {
			return t
		}
	}
	return nil
}

// treeIfSound finds the worktree that dir is in without reading all the others, if nothing about it needs mending.
func (p *Project) treeIfSound(dir string) *Tree {
	top, gitDir := project.WorktreeAt(p.home, dir)
	if filepath.Dir(gitDir) != filepath.Join(p.Git.CommonDir, "worktrees") || git.Pointed(top) != gitDir {
		return nil
	}
	rec, _ := readRecord(gitDir)
	if t := p.tree(rec, p.Git.At(top, gitDir)); t.Whole && !t.Queue && t.Prefix == p.prefix && t.otherHome() == "" {
		return t
	}
	return nil
}

// folders returns where worktrees may go, the best place first: beside the main checkout, where
// tools that walk the project do not meet them, and else under the home.
func (p *Project) folders() (folders []string) {
	main := strings.TrimSuffix(p.Root, p.prefix)
	if parent := filepath.Dir(main); !project.InCheckout(p.home, parent) {
		folders = append(folders, filepath.Join(parent, project.Name(main)+".worktrees"))
	}
	own := fmt.Sprintf("%s-%.4x", project.Name(main), sha256.Sum256([]byte(main)))
	return append(folders, filepath.Join(project.Resolve(p.home, string(p.home)), "worktrees", own))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
