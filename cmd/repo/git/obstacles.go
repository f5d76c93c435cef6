package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"ragtime/term"
)

// InTheWay is the error for something of the user's that keeps a branch from moving. A commit that leaves those paths alone could land.
type InTheWay struct {
	Checkout string
	Paths    []string // among those that the commits change
	why      string   // if it is not that they would be overwritten
}

func (e *InTheWay) Error() string {
	if e.why != "" {
		return e.why
	}
	return fmt.Sprintf("your own %s in %s would be overwritten; commit, stash or move what is yours", term.Some(e.Paths, 5), e.Checkout)
}

// list comes before any lock, since a submodule may have to fetch.
func (m *move) list(ctx context.Context, read func() ([]PathChange, error)) (files []movedFile, err error) {
	users := m.checkout.withIndex("")
	changes, err := read()
	for _, change := range changes {
		f := movedFile{PathChange: change}
		if f.Old.IsSubmodule() && f.New.IsSubmodule() {
			if f.Follows, err = users.readySubmodule(ctx, f.Path, f.Old.ID, f.New.ID); err != nil {
				return nil, &InTheWay{m.Top, []string{f.Path}, fmt.Sprintf("the submodule %s in %s cannot follow: %v", f.Path, m.Top, err)}
			}
		}
		files = append(files, f)
	}
	return files, err
}

// checkIdle refuses to move under a command that waits for the user, whose --abort would no longer go back.
func (m *move) checkIdle(ctx context.Context) error {
	operation, err := m.checkout.UnderWay(ctx)
	if operation != "" && operation != Bisecting {
		return fmt.Errorf("a %s is under way in %s; finish or abort it", operation, m.Top)
	}
	return err
}

// plan notes how each file is now, works out those that are carried over, and names all that is in the way.
func (m *move) plan(ctx context.Context) error {
	if err := m.checkIdle(ctx); err != nil {
		return err
	}
	if err := copyIndex(filepath.Join(m.GitDir, "index"), m.checkout.index); err != nil {
		return err
	}
	at := survey{top: m.Top, leaving: map[string]bool{}, stagedIn: map[string]bool{}}
	for i, f := range m.Files { // before git looks, so that any later edit shows
		if f.Old.Exists() {
			m.Files[i].Was = stampWithin(m.Top, f.Path)
			at.leaving[f.Path] = !f.Old.IsSubmodule()
		}
	}
	var err error
	if at.local, err = m.localChanges(ctx); err != nil {
		return err
	}
	for file, change := range at.local {
		if change.unmerged {
			return fmt.Errorf("%s has conflicts that are not settled; finish or abort what is under way", m.Top)
		}
		m.unsettled = m.unsettled || change.staged
		_, moves := at.leaving[file]
		stays := change.staged && change.inIndex.Exists() || !change.staged && !moves // as one does that is only meant to be added
		for dir := path.Dir(file); stays && dir != "."; dir = path.Dir(dir) {
			at.stagedIn[dir] = true
		}
	}
	var taken, deleted []string
	entries := map[string]Entry{}
	for i, f := range m.Files {
		switch change, changed := at.local[f.Path]; {
		case change.staged && change.inIndex == f.New: // the user has made the same change, and git leaves their file
			m.Files[i] = movedFile{}
		case change.staged || f.Old.Exists() && f.New.Exists() && at.stagedIn[f.Path]:
			taken = append(taken, f.Path)
		case f.Old.IsSubmodule() && (f.New.IsSubmodule() || !f.New.Exists()):
		case !f.Old.Exists() || f.Old.IsSubmodule():
			if at.isTaken(f.PathChange) {
				taken = append(taken, f.Path)
			}
		case !changed:
		case change.file == 'D' && !at.isTaken(f.PathChange):
			if f.New.Exists() { // git takes that for no edit, and would write the file again
				deleted = append(deleted, f.Path)
			}
		default:
			if m.Files[i].Carried, err = m.mergeEdit(ctx, i, f); err != nil {
				return err
			} else if !m.Files[i].Carried {
				taken = append(taken, f.Path)
			} else if f.New.Exists() {
				entries[f.Path] = f.New
			}
		}
	}
	if len(taken) > 0 {
		return &InTheWay{Checkout: m.Top, Paths: append(taken, deleted...)}
	} else if len(deleted) > 0 {
		why := fmt.Sprintf("%s, which you have deleted in %s, would come back; commit or stash that", term.Some(deleted, 5), m.Top)
		return &InTheWay{m.Top, deleted, why}
	}
	return m.checkout.setEntries(ctx, entries) // git leaves a file alone if the index has its next version already
}

// localChanges returns all that is staged, and the edits in the files that the move changes. It reads no others if it can help it.
func (m *move) localChanges(ctx context.Context) (map[string]localChange, error) {
	const (
		mostToName = 50                     // git matches each name with each file
		refreshing = "GIT_OPTIONAL_LOCKS=1" // so the copy of the index notes which files were only touched
	)
	if len(m.Files) <= mostToName {
		staged := InBackground(ctx, func(ctx context.Context) ([]string, error) { return m.checkout.Staged(ctx, m.From) })
		var paths []string
		for _, f := range m.Files {
			paths = append(paths, f.Path)
		}
		local, err := m.checkout.localChanges(ctx, paths, refreshing)
		if others, unread := staged(); len(others) == 0 && unread == nil {
			m.atFrom = true
			return local, err
		}
	}
	return m.checkout.localChanges(ctx, nil, refreshing)
}

// A survey is what is known of the user's checkout.
type survey struct {
	top      string
	local    map[string]localChange
	leaving  map[string]bool // files that the move replaces or deletes
	stagedIn map[string]bool // folders below which the index has a file of the user's
}

// isTaken reports whether something that the move does not take away, even an ignored file, has the place of a new path.
func (s survey) isTaken(change PathChange) (taken bool) {
	if s.stagedIn[change.Path] {
		return true
	}
	for i, letter := range change.Path {
		if letter != '/' {
			continue
		}
		dir := change.Path[:i]
		if c := s.local[dir]; c.staged && c.inIndex.Exists() {
			return true
		}
		if info, err := os.Lstat(filepath.Join(s.top, dir)); err != nil || !info.IsDir() {
			return err == nil && !s.isLeaving(dir, info)
		}
	}
	_ = filepath.Walk(filepath.Join(s.top, change.Path), func(file string, info fs.FileInfo, err error) error {
		if err != nil {
			taken = !errors.Is(err, fs.ErrNotExist)
		} else if !info.IsDir() {
			taken = !s.isLeaving(strings.TrimPrefix(file, s.top+"/"), info)
		}
		if taken {
			return filepath.SkipAll
		}
		return nil
	})
	return taken
}

// isLeaving also knows a file by another letter case, on a disk that takes both for one name.
func (s survey) isLeaving(file string, info fs.FileInfo) bool {
	if s.leaving[file] {
		return true
	}
	for other, leaving := range s.leaving {
		if leaving && strings.EqualFold(other, file) {
			if same, err := os.Lstat(filepath.Join(s.top, other)); err == nil && os.SameFile(info, same) {
				return true
			}
		}
	}
	return false
}

// mergeEdit puts the next contents of a file that git calls modified into the move's folder, and reports whether there
// are any that lose nothing. The file may be just as git wrote it, if it is stored in a way that its attributes would not.
func (m *move) mergeEdit(ctx context.Context, i int, f movedFile) (bool, error) {
	if !f.Old.IsFile() || !f.Was.Mode.IsRegular() || !f.Was.exists() || f.New.Exists() && f.New.Mode != f.Old.Mode {
		return false, nil
	}
	mine, err := os.ReadFile(m.path(f))
	if err != nil {
		return false, err
	}
	base, err := m.checkout.asCheckedOut(ctx, f.Path, f.Old)
	if err != nil {
		return false, err
	}
	unedited := bytes.Equal(mine, base)
	if !f.New.Exists() {
		return unedited, nil
	}
	next, err := m.checkout.asCheckedOut(ctx, f.Path, f.New)
	if err != nil {
		return false, err
	}
	if unedited {
		mine = next
	}
	if err := errors.Join(os.WriteFile(m.carried(i), mine, 0o600), os.Chmod(m.carried(i), f.Was.Mode)); err != nil || unedited {
		return true, err
	}
	if driver, err := m.checkout.attribute(ctx, "merge", []string{f.Path}); err != nil || driver[f.Path] != "unspecified" {
		return false, err
	}
	baseFile, nextFile := filepath.Join(m.folder, "base"), filepath.Join(m.folder, "theirs")
	if err := errors.Join(os.WriteFile(baseFile, base, 0o600), os.WriteFile(nextFile, next, 0o600)); err != nil {
		return false, err
	}
	_, conflict := m.checkout.run(ctx, "merge-file", "--quiet", m.carried(i), baseFile, nextFile) // it refuses a binary file too
	return conflict == nil, nil
}

// asCheckedOut returns the contents that git would write for a file, after its filters.
func (r Repo) asCheckedOut(ctx context.Context, path string, e Entry) ([]byte, error) {
	var contents bytes.Buffer
	_, err := r.do(ctx, command{Args: []string{"cat-file", "--filters", "--path=" + path, e.ID}, Stdout: &contents})
	return contents.Bytes(), err
}
