package worktree

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
)

// makingPrefix starts the name of a folder that git has been told of, until it has a record.
const makingPrefix = ".making-"

// Setup says how to prepare a worktree.
type Setup struct {
	Script string // for sh -e, or ""
	Start  string // the commit that a new one starts from, if not the user's HEAD
	// Run runs a program, with env added to its environment.
	Run func(ctx context.Context, argv []string, dir string, env []string) error
	// Say, if set, hears what the user should know.
	Say func(text string)
	// Placed, if set, hears of the branch that the worktree started from, before any file is written.
	Placed func(from string)
}

func (s Setup) say(format string, args ...any) {
	if s.Say != nil {
		s.Say(fmt.Sprintf(format, args...))
	}
}

// Head returns the user's commit, which new worktrees start from.
func (p *Project) Head(ctx context.Context) (string, error) {
	head, err := p.Git.Resolve(ctx, "HEAD")
	if head == "" && err == nil {
		err = fmt.Errorf("a worktree starts from a commit, and %s has none yet: make one", p.Git.Dir)
	}
	return head, err
}

// Ensure returns the worktree with that name, and makes it if there is none: from the user's HEAD,
// or on the branch of an earlier one that has unmerged work.
func (p *Project) Ensure(ctx context.Context, name string, setup Setup) (*Tree, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	return p.ensure(ctx, record{Name: name, Prefix: p.prefix}, making{setup: setup})
}

// ErrTaken is Make's error for a name that has a worktree, or a branch with unmerged work.
var ErrTaken = errors.New("the name is taken")

// Make is Ensure for a worktree that must be new. The title says what it is for.
func (p *Project) Make(ctx context.Context, name, title string, setup Setup) (*Tree, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	return p.ensure(ctx, record{Name: name, Prefix: p.prefix, Title: title}, making{setup: setup, onlyNew: true})
}

func (p *Project) ensure(ctx context.Context, rec record, m making) (*Tree, error) {
	if err := p.locked(func() error { return m.begin(ctx, p, rec) }); err != nil {
		return nil, err
	}
	if m.setup.Placed != nil {
		m.setup.Placed(m.From)
	}
	if m.Whole {
		if err := errors.Join(m.claim(), p.keepPrivate(m.Top)); err != nil {
			return nil, err
		}
		return m.Tree, m.setUpLate(ctx, m.setup)
	}
	defer m.unlock()
	if err := m.fill(ctx); err != nil {
		m.clear(context.WithoutCancel(ctx))
		return nil, err
	}
	return m.Tree, nil
}

// making is a worktree on its way to being whole.
type making struct {
	*Tree
	setup   Setup
	onlyNew bool
	earlier string // the tip of the branch, if it has work from before
	unlock  func() // while it is held, nobody takes the worktree for what a crash left
}

// begin finds the worktree, or has git make an empty one. Git cannot do that twice at once.
func (m *making) begin(ctx context.Context, p *Project, rec record) (err error) {
	for _, t := range p.sweep(ctx) {
		switch {
		case !strings.EqualFold(t.Name, rec.Name): // some systems fold the case of folders and branches
		case m.onlyNew:
			return ErrTaken
		case t.Name != rec.Name || t.Prefix != rec.Prefix:
			return fmt.Errorf("the worktree %s has that name: choose another", t.Dir)
		case !t.Whole:
			return fmt.Errorf("%s is being made by another command", t.Top)
		case !t.present():
			return fmt.Errorf("%s is missing, and locked: bring it back, or run `git worktree unlock` on it", t.Top)
		default:
			m.Tree = t
			return nil
		}
	}
	if err := p.checkNotOtherHomes(rec.Name); err != nil && m.onlyNew {
		return ErrTaken
	} else if err != nil {
		return err
	}
	rec.Home = string(p.home)
	branch := git.InBackground(ctx, p.Git.Branch)
	left := git.InBackground(ctx, func(ctx context.Context) (string, error) { return p.Git.Resolve(ctx, git.Heads+branchPrefix+rec.Name) })
	if rec.Base, err = p.Head(ctx); err != nil {
		return err
	}
	rec.Base = cmp.Or(m.setup.Start, rec.Base)
	if rec.From, err = branch(); err != nil {
		return err
	}
	folder, err := p.folderFor(rec.Name)
	if err != nil {
		return err
	}
	var newBranch string
	if m.earlier == "" {
		if m.earlier, err = left(); m.earlier != "" {
			m.earlier, err = p.dropSpentBranch(ctx, rec.Name)
		}
		if err != nil {
			return err
		} else if m.earlier == "" {
			newBranch = branchPrefix + rec.Name
		} else if m.onlyNew {
			return ErrTaken
		}
	}
	// Git names its directory after the folder. With a new name each time, a git that outlived a crash cannot write into this one's.
	first := filepath.Join(folder, makingPrefix+rec.Name+"-"+rand.Text()[:6])
	w, err := p.Git.AddWorktree(context.WithoutCancel(ctx), first, newBranch, rec.Base)
	if err != nil {
		return err
	}
	m.Tree = p.tree(rec, p.Git.At(filepath.Join(folder, rec.Name), w.GitDir))
	// In this order, a crash leaves a record that leads to the folder.
	err = errors.Join(m.save(), git.WriteFile(filepath.Join(w.GitDir, "gitdir"), []byte(m.Top+"/.git\n")), m.link(), p.keepPrivate(first))
	if err == nil {
		err = os.Rename(first, m.Top)
	}
	if err == nil {
		m.unlock, err = lock(w.GitDir, true)
	}
	return err
}

// folderFor returns the first place that can take a new worktree.
func (p *Project) folderFor(name string) (folder string, err error) {
	for _, folder = range p.folders() {
		if err = os.MkdirAll(folder, 0o777); err == nil {
			err = writable(folder)
		}
		if err == nil {
			break
		}
	}
	if err != nil {
		return "", fmt.Errorf("there is no place for a worktree: %w", err)
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return "", err
	} else if exists(filepath.Join(folder, name)) {
		return "", fmt.Errorf("%s/%s is in the way, and is no worktree of Ragtime's: move it, or choose another name", folder, name)
	}
	return folder, p.keepPrivate(folder)
}

func (m *making) fill(ctx context.Context) (err error) {
	users := m.project.Git
	if err := os.WriteFile(filepath.Join(m.Git.GitDir, project.CheckoutFile), []byte(users.Dir), 0o666); err != nil {
		return err
	}
	if err := m.Git.ShareFilterKeys(users); err != nil {
		return err
	}
	if err := m.Git.ResetFiles(ctx, m.Base); err != nil {
		return err
	}
	if err := m.Git.CloneSubmodules(ctx, users.Dir, func(_ string, err error) { m.setup.say("%v", err) }); err != nil {
		return err
	}
	// Only this folder makes a part of a repository a project, and it may not be committed.
	if m.Prefix != "" {
		if err := os.MkdirAll(filepath.Join(m.Dir, project.Folder), 0o777); err != nil {
			return err
		}
	}
	if m.Port, err = m.project.claimPorts(m.Top); err != nil {
		return err
	}
	if err := m.include(ctx, m.setup.Say); err != nil {
		return err
	}
	if err := m.setUp(ctx, m.setup); err != nil {
		return err
	}
	if m.earlier != "" { // only now, so that setup ran nothing that an agent wrote
		if err := m.goOn(ctx); err != nil {
			return err
		}
	}
	m.Earlier = m.earlier
	m.Whole, m.New, m.Revived = true, m.earlier == "", m.earlier != ""
	return cmp.Or(context.Cause(ctx), m.save())
}

func (m *making) goOn(ctx context.Context) error {
	if err := m.Git.ForceSwitch(ctx, m.Branch); err != nil {
		return err
	}
	if base, err := m.Git.MergeBase(ctx, m.Base, m.earlier); err == nil {
		m.Base = base
	}
	if err := m.SyncSubmodules(ctx); err != nil {
		m.setup.say("%v", err)
	}
	return nil
}

// SyncSubmodules brings the submodules in line after a switch or a reset.
func (t *Tree) SyncSubmodules(ctx context.Context) error { return t.Git.SyncSubmodules(ctx) }

// CatchUp brings a worktree whose work is all merged, or that has none, to the user's HEAD. Any other stays as it is.
func (t *Tree) CatchUp(ctx context.Context) {
	p := t.project
	head, err := p.Head(ctx)
	if branch, _ := t.Git.Branch(ctx); err != nil || branch != t.Branch {
		return
	}
	s, err := t.Snapshot(ctx)
	if err != nil || s.Head == head || s.Dirty || len(s.Stranded) > 0 {
		return
	}
	if s.Head != t.Base && (!p.Merged(ctx, s.Head, head) || p.keepIfLoose(ctx, t.Name, s.Head) != nil) {
		return
	}
	// A checkout that is cut short would pass for the agent's own changes.
	ctx = context.WithoutCancel(ctx)
	if t.Git.CheckOutBranch(ctx, t.Branch, head) == nil {
		t.Base = head
		t.From, _ = p.Git.Branch(ctx)
		_, _ = t.save(), t.SyncSubmodules(ctx) // it is still fit to work in
	}
}
