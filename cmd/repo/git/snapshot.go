package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Snapshot is all that is in a checkout, committed or not.
type Snapshot struct {
	Head  string // the commit that is checked out
	Tree  string // the files as they are, new ones too, but not ignored ones
	Dirty bool   // Tree is not Head's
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
	return r.stage(ctx, leave, []string{"GIT_INDEX_FILE=" + index})
}

// Stage is Snapshot, but leaves the checkout's index with that tree in it.
func (r Repo) Stage(ctx context.Context, leave func(path string) bool) (Snapshot, error) {
	return r.stage(ctx, leave, nil)
}

func (r Repo) stage(ctx context.Context, leave func(path string) bool, env []string) (s Snapshot, err error) {
	checkedOut := InBackground(ctx, func(ctx context.Context) (string, error) {
		return r.Run(ctx, "rev-parse", "--revs-only", "HEAD", "HEAD^{tree}") // none on a branch with no commit
	})
	found, err := r.scan(ctx, env)
	if err != nil {
		return s, err
	}
	if leave != nil {
		found.changed, found.nested = slices.DeleteFunc(found.changed, leave), slices.DeleteFunc(found.nested, leave)
	}
	for _, step := range []struct{ flags, paths []string }{
		{[]string{"--no-assume-unchanged"}, found.overlooked},
		{[]string{"--no-skip-worktree"}, found.overlooked},
		{[]string{"--force-remove"}, found.replaced},
		{[]string{"--add", "--remove", "--replace"}, found.changed},
	} {
		if len(step.paths) > 0 {
			args := slices.Concat([]string{"update-index"}, step.flags, []string{"-z", "--stdin"})
			if _, err := r.Do(ctx, Cmd{Args: args, Env: env, Stdin: strings.Join(step.paths, "\x00") + "\x00"}); err != nil {
				return s, err
			}
		}
	}
	if s.Tree, err = r.Do(ctx, Cmd{Args: []string{"write-tree"}, Env: env}); err != nil {
		return s, err
	}
	ids, err := checkedOut()
	if err != nil {
		return s, err
	}
	head, tree, _ := strings.Cut(ids, "\n")
	s.Head, s.Dirty = head, tree != s.Tree
	s.Stranded, err = r.stranded(ctx, found, "")
	return s, err
}

// Loose returns the paths that differ from the index or are new, but not ignored ones. A nested repository ends in /.
func (r Repo) Loose(ctx context.Context) ([]string, error) {
	found, err := r.scan(ctx, nil)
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
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// findings is how a checkout's files stand to its index.
type findings struct {
	changed    []string // edited, deleted, unmerged, new or overlooked
	overlooked []string // marked so that git does not look at them
	replaced   []string // files whose place a folder has taken, or whose folder a link has
	gitlinks   []string
	nested     []string // repositories that the index does not know
}

// scan uses ls-files, which unlike status and add never runs git in a nested repository.
func (r Repo) scan(ctx context.Context, env []string) (f findings, err error) {
	out, err := r.Do(ctx, Cmd{Args: []string{"ls-files", "-z", "-v", "--stage", "--cached", "--modified", "--others", "--exclude-standard"}, Env: env})
	if err != nil {
		return f, err
	}
	for _, entry := range Fields(out) {
		tag, path := entry[0], entry[2:]
		if tag == '?' {
			if strings.HasSuffix(path, "/") {
				f.nested = append(f.nested, path)
			} else {
				f.changed = append(f.changed, path)
			}
			continue
		}
		stage, path, _ := strings.Cut(path, "\t")
		gitlink := strings.HasPrefix(stage, gitlinkMode)
		if gitlink {
			f.gitlinks = append(f.gitlinks, path)
		}
		if tag == 'H' {
			continue
		}
		file := filepath.Join(r.Dir, path)
		info, err := os.Lstat(file)
		if tag == 'S' || tag >= 'a' {
			if err != nil { // a sparse checkout marks what it leaves out
				continue
			}
			f.overlooked = append(f.overlooked, path)
		}
		if folder, _ := filepath.EvalSymlinks(filepath.Dir(file)); folder != "" && folder != filepath.Dir(file) || err == nil && info.IsDir() && !gitlink {
			f.replaced = append(f.replaced, path)
		} else {
			f.changed = append(f.changed, path)
		}
	}
	f.changed, f.gitlinks = slices.Compact(f.changed), slices.Compact(f.gitlinks)
	return f, nil
}

// stranded looks into the repositories within the checkout, which is at prefix in the outermost one.
func (r Repo) stranded(ctx context.Context, f findings, prefix string) (what []string, err error) {
	for _, path := range f.nested {
		what = append(what, "the nested repository "+prefix+strings.TrimSuffix(path, "/"))
	}
	for _, path := range f.gitlinks {
		if entries, _ := os.ReadDir(filepath.Join(r.Dir, path)); len(entries) == 0 {
			continue // not checked out
		}
		sub, ok := r.Submodule(path)
		if !ok {
			what = append(what, "the nested repository "+prefix+path)
			continue
		}
		inner, err := sub.scan(ctx, nil)
		if err != nil {
			return nil, err
		}
		staged, err := sub.Run(ctx, "diff-index", "--cached", "--name-only", "HEAD", "--")
		if err != nil {
			return nil, err
		}
		own, err := sub.Run(ctx, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--branches", "--glob=refs/stas[h]", "--not", "--remotes", "--tags", "FETCH_HEAD", "--")
		if err != nil {
			return nil, err
		}
		if len(inner.changed) > 0 || staged != "" {
			what = append(what, "edits in the submodule "+prefix+path)
		} else if own != "" {
			what = append(what, "commits in the submodule "+prefix+path+" that are not pushed")
		}
		deeper, err := sub.stranded(ctx, inner, prefix+path+"/")
		if err != nil {
			return nil, err
		}
		what = append(what, deeper...)
	}
	return what, nil
}
