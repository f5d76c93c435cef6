package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"ragtime/cmd/repo/git"
)

// Discarded work is kept under a ref NAME/TIME below discardedRefs. A worktree that had more than a
// commit can hold is also kept whole, in a folder NAME@TIME under discardedFolder.
const (
	discardedRefs   = "refs/rt/discarded/"
	discardedFolder = ".discarded"
	// discardSubject starts the commit that a discard makes. It has what was uncommitted, and the worktree's record as its body.
	discardSubject = "Keep the discarded work of "
)

// Discarded says where the work of a discarded worktree is.
type Discarded struct {
	Ref    string // empty if it had no work
	Folder string // has the files, if some are ignored or in a nested repository
	Left   string // a folder with files that could not be deleted
}

func (p *Project) keep(ctx context.Context, name, commit string) (ref string, err error) {
	ref = fmt.Sprintf("%s%s/%d", discardedRefs, name, time.Now().UnixMicro())
	return ref, p.Git.UpdateRefs(ctx, "ragtime: discard", git.RefUpdate{Ref: ref, To: commit, New: true})
}

// Discard removes the worktree and branch with that name, or whichever of them is left, and keeps all their work until Expire.
func (p *Project) Discard(ctx context.Context, name string) (d Discarded, err error) {
	if err := errors.Join(CheckName(name), p.checkNotOtherHomes(name), p.Sweep(ctx)); err != nil {
		return d, err
	}
	tip, err := p.Git.Resolve(ctx, git.Heads+branchPrefix+name)
	if err != nil {
		return d, err
	}
	t, err := p.Tree(ctx, name)
	switch {
	case err == nil:
		d, err = t.discard(ctx)
	case errors.Is(err, fs.ErrNotExist) && tip != "":
		d.Ref, err = p.keep(ctx, name, tip)
	}
	if err == nil && tip != "" {
		err = p.dropBranch(context.WithoutCancel(ctx), name)
	}
	return d, err
}

func (t *Tree) discard(ctx context.Context) (d Discarded, err error) {
	if t.lockedByUser() {
		return d, fmt.Errorf("%s is locked: run `git worktree unlock` on it first", t.Top)
	}
	s, err := t.Snapshot(ctx)
	if err != nil {
		return d, err
	}
	tips, err := t.tips(ctx, s.Head)
	if err != nil {
		return d, err
	}
	fitsCommit := len(s.Stranded) == 0 && t.checkIgnored(ctx) == nil
	if s.Dirty || len(tips) > 1 || s.Head != t.Base || !fitsCommit { // else it would only hide the work that was discarded before
		rec, _ := json.Marshal(t.record) // plain fields cannot fail
		commit, err := t.Git.Commit(ctx, git.Commit{Tree: s.Tree, Parents: tips, Message: discardSubject + t.Name + "\n\n" + string(rec)})
		if err != nil {
			return d, err
		}
		if d.Ref, err = t.project.keep(ctx, t.Name, commit); err != nil {
			return d, err
		}
	}
	if fitsCommit {
		d.Left, err = t.Delete(ctx)
		return d, err
	}
	d.Folder = filepath.Join(filepath.Dir(t.Top), discardedFolder, t.Name+"@"+filepath.Base(d.Ref))
	if err := os.MkdirAll(filepath.Dir(d.Folder), 0o777); err != nil {
		return d, err
	}
	return d, t.moveOut(ctx, d.Folder, t.project.keptGitDir(filepath.Base(d.Folder)))
}

// keptGitDir is where the git directory of a discarded folder waits. It has the commits of its submodules.
func (p *Project) keptGitDir(folder string) string {
	return filepath.Join(p.Git.CommonDir, "ragtime-discarded-"+folder)
}

// discard is one ref below discardedRefs.
type discard struct {
	ref, commit, name, stamp string
}

// discards lists them by name, and for each name the oldest first.
func (p *Project) discards(ctx context.Context) (all []discard, err error) {
	refs, err := p.Git.RefsUnder(ctx, discardedRefs)
	for _, ref := range refs {
		name, stamp, _ := strings.Cut(strings.TrimPrefix(ref.Name, discardedRefs), "/")
		all = append(all, discard{ref.Name, ref.Commit, name, stamp})
	}
	return all, err
}

// keptFolder returns where the discard's files are, or "".
func (p *Project) keptFolder(d discard) string {
	if top := git.TopOf(p.keptGitDir(d.name + "@" + d.stamp)); top != "" {
		return filepath.Join(filepath.Dir(top), discardedFolder, d.name+"@"+d.stamp)
	}
	return ""
}

// Restore brings back the work that was last discarded under a name, as a worktree and a branch.
// The work stays kept until all of it is back, so after a failure it can be tried again.
func (p *Project) Restore(ctx context.Context, name string, setup Setup) (*Tree, error) {
	all, err := p.discards(ctx)
	if err != nil {
		return nil, err
	}
	if all = slices.DeleteFunc(all, func(d discard) bool { return d.name != name }); len(all) == 0 {
		return nil, fmt.Errorf("no discarded work of %s is kept in %s", name, p.Root)
	}
	d := all[len(all)-1]
	tip, _ := p.Git.Resolve(ctx, git.Heads+branchPrefix+name)
	t, err := p.Tree(ctx, name)
	if tip != d.commit && (err == nil || tip != "") {
		return nil, fmt.Errorf("the name %s is in use again; its discarded work is at %s", name, d.ref)
	}
	ctx = context.WithoutCancel(ctx)
	if t == nil {
		if t, err = p.bringBack(ctx, d, setup); err != nil {
			return nil, err
		}
	}
	if err := t.undoDiscardCommit(ctx, d); err != nil {
		return nil, err
	}
	return t, p.Git.UpdateRefs(ctx, "ragtime: restore", git.RefUpdate{Ref: d.ref})
}

// bringBack makes a worktree on the commit of a discard.
func (p *Project) bringBack(ctx context.Context, d discard, setup Setup) (*Tree, error) {
	if err := p.Git.SetBranch(ctx, branchPrefix+d.name, d.commit); err != nil {
		return nil, err
	}
	if folder := p.keptFolder(d); exists(folder) {
		if err := p.locked(func() error { return p.moveBack(ctx, d, folder) }); err != nil {
			return nil, err
		}
		setup = Setup{} // it has all that it had
	}
	return p.ensure(ctx, record{Name: d.name, Prefix: p.prefix}, making{setup: setup, earlier: d.commit})
}

// undoDiscardCommit gives the worktree its record back, and uncommits what was uncommitted.
func (t *Tree) undoDiscardCommit(ctx context.Context, d discard) error {
	log, err := t.Git.Log(ctx, git.Range{Tips: []string{"HEAD"}, Limit: 1})
	var was record
	if err != nil || len(log) == 0 || log[0].ID != d.commit || log[0].Subject != discardSubject+t.Name || json.Unmarshal([]byte(log[0].Body), &was) != nil {
		return err
	}
	t.Title, t.From, t.Landings, t.Stashes = was.Title, was.From, was.Landings, was.Stashes
	if base, _ := t.Git.Resolve(ctx, was.Base); base != "" {
		t.Base = base
	}
	if err := t.save(); err != nil || len(log[0].Parents) != 1 { // with several, it is all that holds the others
		return err
	}
	if err := t.Git.ResetIndex(ctx, log[0].Parents[0]); err != nil {
		return err
	}
	return t.Git.UpdateRefs(ctx, "reset: ragtime", git.RefUpdate{Ref: git.Heads + t.Branch, To: log[0].Parents[0], From: d.commit})
}

func (p *Project) moveBack(ctx context.Context, d discard, folder string) error {
	kept := p.keptGitDir(filepath.Base(folder))
	w := p.Git.At(git.TopOf(kept), filepath.Join(p.Git.CommonDir, "worktrees", filepath.Base(git.Pointed(folder))))
	if err := errors.Join(os.MkdirAll(filepath.Dir(w.GitDir), 0o777), os.Rename(folder, w.Dir)); err != nil {
		return err
	}
	if err := os.Rename(kept, w.GitDir); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(folder)) // only if it is empty
	if branch, _ := w.Branch(ctx); branch != branchPrefix+d.name {
		return nil
	}
	return w.ResetIndex(ctx, "HEAD") // the branch has gained a commit with what was uncommitted
}

// Expire deletes for good what was discarded longer ago than keep. It returns when the rest are due.
func (p *Project) Expire(ctx context.Context, keep time.Duration) (due []time.Time, err error) {
	all, err := p.discards(ctx)
	for _, d := range all {
		when, bad := strconv.ParseInt(d.stamp, 10, 64)
		if bad != nil {
			continue
		}
		if end := time.UnixMicro(when).Add(keep); time.Now().Before(end) {
			due = append(due, end)
			continue
		}
		if folder := p.keptFolder(d); folder != "" {
			err = errors.Join(err, erase(folder), erase(p.keptGitDir(filepath.Base(folder))))
			_ = os.Remove(filepath.Dir(folder)) // only if it is empty
		}
		err = errors.Join(err, p.Git.UpdateRefs(ctx, "ragtime: expire", git.RefUpdate{Ref: d.ref}))
	}
	return due, err
}
