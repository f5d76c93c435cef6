package worktree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
)

const (
	// slotNotes is the folder, beside the slots, that has a folder of notes for each.
	slotNotes = ".checks"
	// ownerFile, among a slot's notes, names its home and its project.
	ownerFile = "owner"
	// missedFile, among them too, lists the submodules of the user's own commit that could not be had.
	missedFile = "missed"
)

// A Slot is a tree in which checks run, one at a time. It lies beside the worktrees, but is none, and holds nobody's work.
type Slot struct {
	Top    string
	Dir    string // the project's folder in it
	Prefix string // from Top to Dir, or ""
	Notes  string // a folder outside Top that goes with it
	Port   int
	Git    git.Repo
	Close  func()

	project *Project
	refs    func() ([]git.FullRef, error)
}

func (p *Project) slotOwner() string {
	return project.Resolve(p.home, string(p.home)) + "\n" + p.prefix
}

// OpenSlot waits until a slot is free, and takes it. They are numbered from 0. One that is new has no Top until Renew.
func (p *Project) OpenSlot(ctx context.Context, number int) (s *Slot, err error) {
	s = &Slot{project: p, Prefix: strings.TrimPrefix(p.prefix, "/")}
	name := queueName + strings.ReplaceAll(p.prefix, "/", "-")
	if number > 0 {
		name = fmt.Sprint(name, ".", number+1)
	}
	if err := s.locate(ctx, name); err != nil {
		return nil, err
	}
	if s.Close, err = lock(s.Notes, true); err != nil {
		return nil, err
	}
	s.Dir = s.Top + p.prefix
	s.refs = git.InBackground(ctx, func(ctx context.Context) ([]git.FullRef, error) {
		return p.Git.RefsUnder(ctx, "refs/heads", "refs/tags", "refs/remotes")
	})
	if s.Git, err = p.Git.Unlisted(s.Top, filepath.Join(s.Notes, "git")); err == nil {
		s.Port, err = s.claimPorts()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// claimPorts claims them for the notes, which exist as long as the slot does.
func (s *Slot) claimPorts() (int, error) { return s.project.claimPorts(s.Notes) }

// locate finds the slot's folders, or makes its notes. If another home has the name, it takes one of its own.
func (s *Slot) locate(ctx context.Context, name string) error {
	p := s.project
	names := []string{name, fmt.Sprintf("%s.%.3x", name, sha256.Sum256([]byte(p.slotOwner())))}
	at := func(folder, name string) {
		s.Top, s.Notes = filepath.Join(folder, name), filepath.Join(folder, slotNotes, name)
	}
	for _, folder := range p.folders() {
		for _, name := range names {
			at(project.Resolve(p.home, folder), name)
			if owner, _ := os.ReadFile(filepath.Join(s.Notes, ownerFile)); string(owner) == p.slotOwner() {
				return nil
			}
		}
	}
	if err := p.removeQueueWorktree(ctx); err != nil {
		return err
	}
	return p.locked(func() error {
		folder, err := p.folderFor(names[1])
		if err != nil {
			return err
		}
		if at(folder, names[0]); exists(s.Top) || exists(filepath.Join(s.Notes, ownerFile)) {
			at(folder, names[1])
		}
		if err := os.MkdirAll(s.Notes, 0o700); err != nil {
			return err
		}
		return git.WriteFile(filepath.Join(s.Notes, ownerFile), []byte(p.slotOwner()))
	})
}

// removeQueueWorktree deletes the worktree in which an earlier release ran its checks.
func (p *Project) removeQueueWorktree(ctx context.Context) (err error) {
	for _, t := range p.all(ctx) {
		if t.Queue && t.Prefix == p.prefix {
			_, err = t.Delete(ctx)
		}
	}
	return err
}

// Env returns the variables that programs in the slot get.
func (s *Slot) Env() []string {
	return []string{fmt.Sprint("RAGTIME_PORT=", s.Port), "RAGTIME_PROJECT=" + s.project.Folder()}
}

// Renew empties the slot, and checks out a commit of the user's own with its submodules. say hears of those that cannot be had.
func (s *Slot) Renew(ctx context.Context, commit string, files map[string]git.Entry, say func(error)) (err error) {
	if err := errors.Join(erase(s.Top), erase(s.Git.GitDir), os.Mkdir(s.Top, 0o777)); err != nil {
		return err
	}
	if s.Git, err = s.project.Git.Unlisted(s.Top, s.Git.GitDir); err != nil {
		return err
	}
	if err := s.Git.ResetAllFiles(ctx, commit, files); err != nil {
		return err
	}
	var missed []byte
	err = s.Git.CloneSubmodules(ctx, s.project.Git.Dir, func(top string, why error) {
		say(why)
		missed = append(missed, top+"\x00"...)
	})
	return errors.Join(err, git.WriteFile(filepath.Join(s.Notes, missedFile), missed))
}

// CloneSubmodule checks out one that a repository in the slot lacks. It leaves one that Renew has missed, while the user does without it too.
func (s *Slot) CloneSubmodule(ctx context.Context, in git.Repo, file, commit string) error {
	users := s.project.Git.Dir + strings.TrimPrefix(in.Dir, s.Top)
	missed, _ := os.ReadFile(filepath.Join(s.Notes, missedFile)) // without it, each is tried
	if slices.Contains(git.Fields(string(missed)), filepath.Join(in.Dir, file)) && !exists(filepath.Join(users, file, ".git")) {
		return nil
	}
	_, err := in.CloneSubmodule(ctx, users, file, commit)
	return err
}

// Finish makes a slot that has a commit's files, and no .git, a repository at that commit.
func (s *Slot) Finish(commit string) error {
	refs, err := s.refs()
	if err != nil {
		return err
	}
	return s.Git.WriteDotGit(commit, refs)
}

// Included lists the user's files that .worktreeinclude selects.
func (s *Slot) Included(ctx context.Context) ([]string, error) { return s.project.included(ctx) }

// Include copies those that the slot lacks.
func (s *Slot) Include(ctx context.Context, paths []string, say func(string)) error {
	_, err := s.project.copyIncluded(ctx, s.Top, paths, say)
	return err
}

// Erase deletes a file or folder of the slot.
func (s *Slot) Erase(file string) error {
	root, err := os.OpenRoot(s.Top)
	if err != nil {
		return err
	}
	defer root.Close()
	return EraseIn(root, file)
}

// EraseIn deletes a file or folder, even from among read-only ones, and follows no link out of root.
func EraseIn(root *os.Root, file string) error {
	if err := root.RemoveAll(file); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	if parent := path.Dir(file); parent != "." {
		_ = root.Chmod(parent, 0o755) // what stays undeletable shows below
	}
	_ = fs.WalkDir(root.FS(), file, func(below string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(below, 0o700)
		}
		return nil
	})
	return root.RemoveAll(file)
}

// RemoveSlots deletes the project's slots, but for those in use. It calls also with the top of each.
func (p *Project) RemoveSlots(ctx context.Context, also func(top string) error) error {
	err := p.removeQueueWorktree(ctx)
	for _, folder := range p.folders() {
		if folder = project.Resolve(p.home, folder); folder == "" {
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(folder, slotNotes)) // no folder, no slots
		for _, entry := range entries {
			top, notes := filepath.Join(folder, entry.Name()), filepath.Join(folder, slotNotes, entry.Name())
			if owner, _ := os.ReadFile(filepath.Join(notes, ownerFile)); string(owner) != p.slotOwner() {
				continue
			}
			unlock, busy := lock(notes, false)
			if busy != nil {
				continue
			}
			failed := errors.Join(also(top), erase(top))
			if failed == nil { // else the notes still say whose it is
				failed = erase(notes)
			}
			err = errors.Join(err, failed)
			unlock()
		}
		_, _ = os.Remove(filepath.Join(folder, slotNotes)), os.Remove(folder) // only if they are empty
	}
	return err
}
