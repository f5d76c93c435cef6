package git

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	moveFolder = "ragtime-move" // in the repository's git directory; it is empty between moves
	// lockText tells a move's lock on the index from anyone else's.
	lockText = "Ragtime is landing work here. If it has stopped, start it again: it will finish or undo that.\n"
	// asideSuffix ends the name of a file that the user saved while a move was half done.
	asideSuffix = ".rt-saved"
)

// A journal is what a move writes down before it acts.
type journal struct {
	Branch, From, To       string
	Top, GitDir, CommonDir string
	Files                  []movedFile
	Begun                  bool    // files may have changed
	RefLocks               []stamp // of those among refLocks that git took for this move
}

func (r Repo) moveOf(j journal) *move {
	folder := filepath.Join(r.CommonDir, moveFolder)
	return &move{journal: j, folder: folder, checkout: r.withIndex(filepath.Join(folder, "index"))}
}

func (m *move) save() error {
	j := m.journal
	j.Files = slices.Clone(j.Files)
	for i, f := range j.Files {
		j.Files[i].Path = strconv.Quote(f.Path) // it need not be UTF-8
	}
	data, _ := json.Marshal(j) // plain fields cannot fail
	return WriteFile(filepath.Join(m.folder, "journal"), data)
}

func readJournal(folder string) (j journal, err error) {
	data, err := os.ReadFile(filepath.Join(folder, "journal"))
	if err == nil {
		err = json.Unmarshal(data, &j)
	}
	for i := 0; i < len(j.Files) && err == nil; i++ {
		j.Files[i].Path, err = strconv.Unquote(j.Files[i].Path)
	}
	return j, err
}

// begin is the last step before files change.
func (m *move) begin() error {
	m.Begun = true
	for _, lock := range m.checkout.refLocks(m.Branch) {
		m.RefLocks = append(m.RefLocks, stampOf(lock))
	}
	err := m.save()
	m.Begun = err == nil
	return err
}

// takeTurn waits for any other move in the repository, and for each git that a dead one left running.
func (r Repo) takeTurn(ctx context.Context) (_ Repo, release func(), err error) {
	folder := filepath.Join(r.CommonDir, moveFolder)
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return r, nil, err
	}
	turn, err := os.Open(folder)
	if err != nil {
		return r, nil, err
	}
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if err = unix.Flock(int(turn.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			break
		} else if !errors.Is(err, unix.EWOULDBLOCK) || time.Since(began) > time.Minute || ctx.Err() != nil {
			turn.Close()
			return r, nil, fmt.Errorf("another landing is still moving files, and holds %s: %w", folder, err)
		}
	}
	r.turn = turn
	return r, func() {
		_ = unix.Flock(int(turn.Fd()), unix.LOCK_UN) // a daemon that a filter started may share the descriptor
		turn.Close()
	}, nil
}

// lockIndex takes git's own lock. An editor's git status holds that for a moment now and then.
func (m *move) lockIndex() error {
	lock := filepath.Join(m.GitDir, "index.lock")
	for began := time.Now(); !m.holdsIndex(); time.Sleep(10 * time.Millisecond) {
		f, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
		if errors.Is(err, fs.ErrExist) && time.Since(began) < time.Second {
			continue
		} else if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("git is at work in %s; if it is not, remove %s", m.Top, lock)
		} else if err != nil {
			return err
		}
		_, err = f.WriteString(lockText)
		if err = errors.Join(err, f.Close()); err != nil {
			return errors.Join(err, os.Remove(lock))
		}
		return nil
	}
	return nil
}

// holdsIndex reports whether the lock is a move's. A crash can come before its text, but it is read-only from the start,
// as git's own never is.
func (m *move) holdsIndex() bool {
	lock := filepath.Join(m.GitDir, "index.lock")
	if info, err := os.Lstat(lock); err == nil && info.Size() == 0 {
		return info.Mode()&0o222 == 0
	}
	text, _ := os.ReadFile(lock) // mostly there is none
	return string(text) == lockText
}

// Recover finishes or undoes a move of the user's checkout that a crash has cut off, if there is one.
func (r Repo) Recover(ctx context.Context) error {
	if !stampOf(filepath.Join(r.CommonDir, moveFolder, "journal")).exists() {
		return nil
	}
	r, release, err := r.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	return r.recoverMove(context.WithoutCancel(ctx))
}

func (r Repo) recoverMove(ctx context.Context) error {
	m := r.moveOf(journal{})
	j, err := readJournal(m.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return m.emptyFolder()
	} else if err != nil {
		return fmt.Errorf("a landing was cut off, and its journal cannot be read; look at git status, and remove %s: %w", m.folder, err)
	}
	if j.GitDir = r.CommonDir + strings.TrimPrefix(j.GitDir, j.CommonDir); j.GitDir == r.GitDir { // the project may have been renamed since
		j.Top = r.Dir
	} else {
		r = r.At(j.Top, j.GitDir)
	}
	if m = r.moveOf(j); !r.Has("HEAD") { // the checkout is gone
		return m.emptyFolder()
	}
	for i, lock := range r.refLocks(m.Branch) {
		if i < len(m.RefLocks) && m.RefLocks[i].exists() && stampOf(lock) == m.RefLocks[i] {
			if err := os.Remove(lock); err != nil {
				return err
			}
		}
	}
	return m.settle(ctx)
}

// settle finishes the move if the branch has moved, and else undoes it. If that fails, the journal and the lock stay for the next try.
func (m *move) settle(ctx context.Context) error {
	if !m.Begun {
		return m.close()
	}
	held := m.holdsIndex()
	if err := m.lockIndex(); err != nil {
		return err
	}
	at, err := m.checkout.Resolve(ctx, "HEAD")
	if held && err == nil && at != m.From && at != m.To { // only HEAD can have changed, and the files are still the move's
		var moved bool
		if moved, err = m.checkout.IsAncestor(ctx, m.To, Heads+m.Branch); moved {
			at = m.To
		} else {
			at = m.From
		}
	}
	switch {
	case err != nil:
	case at == m.To:
		err = m.finish(ctx)
	case at == m.From:
		err = m.undo(ctx, held)
	default: // the user has removed the lock and gone on, so the files are theirs now
	}
	if err != nil {
		return fmt.Errorf("a landing is half done in %s, and will be put right as soon as this allows: %w", m.Top, err)
	}
	return m.close()
}

// finish brings the index to where the branch and the files are.
func (m *move) finish(ctx context.Context) error {
	index := filepath.Join(m.GitDir, "index")
	if err := errors.Join(os.RemoveAll(m.checkout.index+".lock"), copyIndex(index, m.checkout.index)); err != nil {
		return err
	}
	staged, err := m.checkout.Staged(ctx, m.From)
	if err != nil {
		return err
	}
	entries := map[string]Entry{}
	for _, f := range m.Files {
		if _, changed := slices.BinarySearch(staged, f.Path); !changed && f.Path != "" {
			entries[f.Path] = f.New
		}
	}
	if err := m.checkout.setEntries(ctx, entries); err != nil {
		return err
	}
	return os.Rename(m.checkout.index, index)
}

// undo takes away what the move wrote, which also makes room on a full disk, and then puts each file back. A file that
// someone else has saved is moved aside if the index has stayed locked, and else left, since they may have gone on with it.
func (m *move) undo(ctx context.Context, held bool) (err error) {
	var originals []stamp // where letter case is folded, a new path may lead to one
	for i := range m.Files {
		originals = append(originals, stampOf(m.kept(i)))
	}
	for i, f := range m.Files {
		now := stampWithin(m.Top, f.Path)
		switch {
		case f.Follows:
			err = errors.Join(err, m.checkout.moveSubmodule(ctx, f.Path, f.New.ID, f.Old.ID))
		case !f.New.Exists(), now.exists() && (now == originals[i] || !f.Old.Exists() && m.isOriginal(f, originals)):
			continue
		case !now.exists():
		case m.wrote(ctx, i, f):
			err = errors.Join(err, os.Remove(m.path(f)))
		case held && f.Was.exists():
			err = errors.Join(err, os.Rename(m.path(f), filepath.Join(m.Top, freeName(m.Top, f.Path+asideSuffix))))
		}
		if f.New.IsSubmodule() && !f.Old.IsSubmodule() {
			removeEmpty(m.Top, f.Path)
		} else if !f.Old.Exists() {
			removeEmpty(m.Top, path.Dir(f.Path))
		}
	}
	for i, f := range m.Files {
		if originals[i].exists() && !stampWithin(m.Top, f.Path).exists() {
			err = errors.Join(err, putBack(m.kept(i), m.Top, f.Path))
		}
	}
	return err
}

func (m *move) isOriginal(f movedFile, originals []stamp) bool {
	now, err := os.Lstat(m.path(f))
	for i, original := range originals {
		if err == nil && original == stampFrom(now) {
			if kept, err := os.Lstat(m.kept(i)); err == nil && os.SameFile(now, kept) {
				return true
			}
		}
	}
	return false
}

// wrote reports whether a file is what the move puts there, or the start of that.
func (m *move) wrote(ctx context.Context, i int, f movedFile) bool {
	if target, err := os.Readlink(m.path(f)); err == nil {
		var want bytes.Buffer
		return m.checkout.withIndex("").ReadFile(ctx, &want, m.To, f.Path) == nil && want.String() == target
	}
	got, err := os.ReadFile(m.path(f))
	return err == nil && m.writes(ctx, i, f, got, bytes.HasPrefix)
}

// writes compares the contents of a plain file with what the move puts there.
func (m *move) writes(ctx context.Context, i int, f movedFile, got []byte, matches func(want, got []byte) bool) bool {
	users := m.checkout.withIndex("")
	if f.Carried {
		want, err := os.ReadFile(m.carried(i))
		return err == nil && matches(want, got)
	}
	var stored bytes.Buffer // mostly it is written as it is stored, which needs no filter to work
	if users.ReadFile(ctx, &stored, m.To, f.Path) == nil && matches(stored.Bytes(), got) {
		return true
	}
	want, err := users.asCheckedOut(ctx, f.Path, f.New)
	return err == nil && matches(want, got)
}

// close ends a move that is whole or undone. The links go last, since the journal needs them.
func (m *move) close() error {
	m.Begun = false
	if m.holdsIndex() {
		if err := os.Remove(filepath.Join(m.GitDir, "index.lock")); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(filepath.Join(m.folder, "journal")); err != nil {
		return err
	}
	return m.emptyFolder()
}

func (m *move) emptyFolder() error {
	entries, err := os.ReadDir(m.folder)
	for _, entry := range entries {
		err = errors.Join(err, os.RemoveAll(filepath.Join(m.folder, entry.Name())))
	}
	return err
}
