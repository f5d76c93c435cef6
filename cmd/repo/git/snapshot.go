package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Snapshot is all that is in a checkout, committed or not.
type Snapshot struct {
	Head   string // the commit that is checked out
	Branch string // that Head is on, or "" if git cannot tell
	Tree   string // the files as they are, new ones too, but not ignored ones
	Dirty  bool   // Tree is not Head's
	// Stranded says what no commit can carry, such as "edits in the submodule lib".
	Stranded []string
}

// Snapshot stores the checkout's files as a tree. It changes no file, index or ref. A path for which
// leave, if not nil, returns true stays as the index has it.
func (r Repo) Snapshot(ctx context.Context, leave func(path string) bool) (s Snapshot, err error) {
	index, remove, err := scratchIndex()
	if err != nil {
		return s, err
	}
	defer remove()
	if err := copyIndex(filepath.Join(r.GitDir, "index"), index); err != nil {
		return s, err
	}
	return r.withIndex(index).stage(ctx, leave, index)
}

// Stage is Snapshot, but leaves the checkout's index with that tree in it.
func (r Repo) Stage(ctx context.Context, leave func(path string) bool) (Snapshot, error) {
	if r.objects != "" {
		return Snapshot{}, errScratch
	}
	return r.stage(ctx, leave, "")
}

// stage works on the checkout's own index, unless there is a scratch one.
func (r Repo) stage(ctx context.Context, leave func(path string) bool, scratch string) (s Snapshot, err error) {
	found, err := r.scan(ctx)
	if err != nil {
		return s, err
	}
	checkedOut := InBackground(ctx, func(ctx context.Context) (string, error) {
		return r.run(ctx, "rev-parse", "--revs-only", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD") // none on a branch with no commit
	})
	if leave != nil {
		found.changed, found.nested = slices.DeleteFunc(found.changed, leave), slices.DeleteFunc(found.nested, leave)
	}
	// At each write of an index, git reads again all files that are as new as it, which in a new worktree are most.
	// The scan has just done so. An index that is dated ahead spares that, if the modified entries forget their files' times.
	const mostToForget = 200
	add, dateAhead := []string{"--add", "--remove", "--replace"}, func() {}
	if scratch != "" && len(found.overlooked)+len(found.replaced) == 0 && len(found.modified) <= mostToForget {
		for _, entry := range found.modified {
			add = append(add, "--cacheinfo", entry)
		}
		dateAhead = func() { _ = os.Chtimes(scratch, time.Time{}, time.Now().Add(time.Minute)) } // else it is only slower
	}
	dateAhead()
	for _, step := range []struct{ flags, paths []string }{
		{[]string{"--no-assume-unchanged"}, found.overlooked},
		{[]string{"--no-skip-worktree"}, found.overlooked},
		{[]string{"--force-remove"}, found.replaced},
		{add, found.changed},
	} {
		if len(step.paths) > 0 {
			args := slices.Concat([]string{"update-index"}, step.flags, []string{"-z", "--stdin"})
			if _, err := r.do(ctx, command{Args: args, Stdin: strings.Join(step.paths, "\x00") + "\x00"}); err != nil {
				return s, err
			}
		}
	}
	ids, err := checkedOut()
	if err != nil {
		return s, err
	}
	head, rest, _ := strings.Cut(ids, "\n")
	tree, ref, _ := strings.Cut(rest, "\n")
	r.learn(head, knownCommit{tree: tree})
	if branch, ok := strings.CutPrefix(ref, Heads); ok {
		s.Branch = branch
	}
	if s.Head, s.Tree = head, tree; head == "" || found.staged || len(found.changed)+len(found.replaced) > 0 {
		dateAhead()
		if s.Tree, err = r.run(ctx, "write-tree"); err != nil {
			return s, err
		}
	}
	s.Dirty = tree != s.Tree
	s.Stranded, err = r.stranded(ctx, found, s.Head, "")
	return s, err
}

// Loose returns the paths that differ from the index or are new, but not ignored ones. A nested repository ends in /.
func (r Repo) Loose(ctx context.Context) ([]string, error) {
	found, err := r.scan(ctx)
	return append(found.changed, found.nested...), err
}

// scratchIndex returns a place for an index, for GIT_INDEX_FILE.
func scratchIndex() (path string, remove func(), err error) {
	folder, err := os.MkdirTemp("", "rt-index")
	return filepath.Join(folder, "index"), func() { os.RemoveAll(folder) }, err
}

// copyIndex keeps the time too, by which git knows what may have changed in the instant that it was written.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, info.Mode().Perm()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
