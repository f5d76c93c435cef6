package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/term/rescue"
)

// cacheTag is the file by which a tool says that a folder has only what it can make again, and knows when to.
const cacheTag = "CACHEDIR.TAG"

// A stamp tells whether a file has been changed.
type stamp struct {
	Mode           fs.FileMode
	Size, Modified int64
}

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{Mode: fs.ModeDir}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano()}
}

// checkOut leaves in the slot a commit's files, the provided ones, and caches. It returns a provided one that has been changed, if any.
func (r *run) checkOut(ctx context.Context, l listing, provided map[string]stamp) (spoiled string, err error) {
	w := r.newWalk(provided)
	err = r.eachRepository(ctx, l, func(repo git.Repo, dir string, l listing) error {
		// Cleaning comes first, since what a check left could be in git's way, or say how to write a file.
		if err := w.from(dir, l.files); err != nil || l.commit == "" {
			return err
		}
		return repo.ResetAllFiles(ctx, l.commit, l.files)
	})
	if err == nil {
		err = r.slot.Finish(l.commit)
	}
	for file, was := range provided {
		if now, found := w.found[file]; now != was && (found || !w.tracks(file)) && (spoiled == "" || file < spoiled) {
			spoiled = file
		}
	}
	return spoiled, err
}

// survey lists what the slot has besides a commit's files and those that are kept. A cache is one entry.
func (r *run) survey(ctx context.Context, l listing) (map[string]stamp, error) {
	w := r.newWalk(nil)
	w.onlyLook = true
	err := r.eachRepository(ctx, l, func(_ git.Repo, dir string, l listing) error { return w.from(dir, l.files) })
	return w.found, err
}

// eachRepository calls do for the slot, and then for each submodule. One that is not checked out first comes with no commit.
func (r *run) eachRepository(ctx context.Context, l listing, do func(repo git.Repo, dir string, l listing) error) error {
	var visit func(repo git.Repo, dir string, l listing) error
	visit = func(repo git.Repo, dir string, l listing) error {
		if err := do(repo, dir, l); err != nil {
			return err
		}
		for file, entry := range l.files {
			if !entry.IsSubmodule() {
				continue
			}
			at := path.Join(dir, file)
			failed := func(err error) error {
				why := fmt.Sprintf("the submodule %s cannot be checked out at %.12s: %v", at, entry.ID, err)
				r.job.Note("%s", why)
				return &failure{Failed, why}
			}
			if _, ok := repo.Submodule(file); !ok {
				if err := do(repo, at, listing{}); err != nil {
					return err
				} else if err := r.slot.CloneSubmodule(ctx, repo, file, entry.ID); err != nil {
					return failed(err)
				}
			}
			sub, ok := repo.Submodule(file)
			if !ok {
				continue
			}
			files, err := sub.FollowTo(ctx, entry.ID)
			if err != nil {
				return failed(err)
			}
			files[".git"] = git.Entry{Mode: "100644"}
			if err := visit(sub, at, listing{commit: entry.ID, files: files}); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(r.slot.Git, ".", l)
}

// A walk goes through a tree, and removes what should not be there.
type walk struct {
	slot     *worktree.Slot
	keep     work.Patterns
	provided map[string]stamp
	onlyLook bool // remove nothing, and take all that is not tracked for provided

	tracked map[string]git.Entry
	folders map[string]bool // that have tracked files
	group   *errgroup.Group

	mu    sync.Mutex
	found map[string]stamp // the provided files, as they are
}

func (r *run) newWalk(provided map[string]stamp) *walk {
	return &walk{
		slot: r.slot, keep: slices.Concat(lists().Keep, r.Keep), provided: provided,
		tracked: map[string]git.Entry{}, folders: map[string]bool{}, found: make(map[string]stamp, len(provided)),
	}
}

// tracks reports whether git has a file at a path, or below or above it.
func (w *walk) tracks(file string) bool {
	for up := file; up != "."; up = path.Dir(up) {
		if entry, ok := w.tracked[up]; ok && (up == file || !entry.IsSubmodule()) {
			return true
		}
	}
	return w.folders[file]
}

// from walks the folder of one repository, which has these files. It leaves out the submodules.
func (w *walk) from(dir string, files map[string]git.Entry) error {
	for file, entry := range files {
		if dir != "." {
			file = dir + "/" + file
		}
		w.tracked[file] = entry
		for up := path.Dir(file); up != "." && !w.folders[up]; up = path.Dir(up) {
			w.folders[up] = true
		}
	}
	w.group = new(errgroup.Group)
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	_, err := w.folder(dir, true)
	return errors.Join(err, w.group.Wait())
}

// folder reports whether anything is left in one. A folder that is needed is never taken for a cache.
func (w *walk) folder(dir string, needed bool) (left bool, err error) {
	entries, err := os.ReadDir(filepath.Join(w.slot.Top, dir))
	if errors.Is(err, fs.ErrPermission) && !needed { // nothing in it can be of use
		return false, nil
	} else if err != nil {
		return true, err
	}
	if !needed && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == cacheTag }) {
		w.note(map[string]stamp{dir: {Mode: fs.ModeDir}})
		return true, nil
	}
	found := map[string]stamp{}
	defer w.note(found)
	for _, entry := range entries {
		file := strings.TrimPrefix(dir+"/"+entry.Name(), "./")
		stays, err := w.entry(file, entry, found)
		if !stays && err == nil && !w.onlyLook {
			err = w.slot.Erase(file)
		}
		if left = left || stays; err != nil {
			return true, err
		}
	}
	return left, nil
}

// entry reports whether one stays.
func (w *walk) entry(file string, entry fs.DirEntry, found map[string]stamp) (stays bool, err error) {
	tracked, isTracked := w.tracked[file]
	_, provided := w.provided[file]
	switch {
	case file == ".git":
		return false, nil
	case isTracked:
		return entry.IsDir() == tracked.IsSubmodule(), nil
	case w.folders[file] && !entry.IsDir():
		return false, nil
	case !provided && w.keep.Match(w.slot.Prefix, file):
		return true, nil
	case w.folders[file]:
		return true, w.later(file, true)
	case provided || w.onlyLook:
		info, err := entry.Info()
		if err != nil {
			return true, err
		}
		if found[file] = stampOf(info); entry.IsDir() {
			return true, w.later(file, false)
		}
		return true, nil
	case entry.IsDir():
		return w.folder(file, false)
	}
	return false, nil
}

// later walks a folder that stays whatever is in it, on another core if one is free.
func (w *walk) later(dir string, needed bool) error {
	visit := func() error {
		_, err := w.folder(dir, needed)
		return err
	}
	if w.group.TryGo(func() error { return rescue.Call("cleaning a check's tree", visit) }) {
		return nil
	}
	return visit()
}

func (w *walk) note(found map[string]stamp) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.Copy(w.found, found)
}
