package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A move takes the user's checkout from one commit to the next, whole or not at all.
//
// It holds the index's lock from first to last, and works on a copy of the index. While files change it holds the
// locks of HEAD and the branch too, and keeps a hard link to each file as it was. The move has happened once the branch
// has moved: whatever stops it, it is finished if that is so, and else undone. All that either takes is in its folder.
type move struct {
	journal
	checkout Repo   // with the copy of the index
	folder   string // has the journal, that copy, and the links
	// unsettled says that the index differs from HEAD, as it does half-way through the user's switch, reset or merge.
	unsettled bool
	atFrom    bool // the index was found to have just the files of From
}

// A movedFile is a path that the move changes. It is zero if the move turns out to leave the path alone.
type movedFile struct {
	PathChange
	Was stamp // of the user's file or link; zero if there was none
	// Carried says that git would not touch the file, so the move does. Its next contents, if any, are in the folder.
	Carried bool
	Follows bool // it is a submodule that is checked out, and moves too
}

func (m *move) kept(i int) string    { return filepath.Join(m.folder, "was"+strconv.Itoa(i)) }
func (m *move) carried(i int) string { return filepath.Join(m.folder, "next"+strconv.Itoa(i)) }
func (m *move) path(f movedFile) string {
	return filepath.Join(m.checkout.Dir, f.Path)
}

// moving locks this checkout for a move, takes a step with that, and settles it.
func (r Repo) moving(ctx context.Context, branch, from, to string, changes func() ([]PathChange, error), step func(*move, context.Context) error) error {
	r, release, err := r.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := r.recoverMove(ctx); err != nil {
		return err
	}
	m := r.moveOf(journal{Branch: branch, From: from, To: to, Top: r.Dir, GitDir: r.GitDir, CommonDir: r.CommonDir})
	if m.Files, err = m.list(ctx, changes); err != nil {
		return err
	}
	if err = m.save(); err == nil {
		err = m.lockIndex()
	}
	if err == nil {
		err = step(m, ctx)
	}
	if err == nil && m.Begun {
		if err = os.Rename(m.checkout.index, filepath.Join(m.GitDir, "index")); err == nil {
			return m.close()
		}
	}
	if failed := m.settle(context.WithoutCancel(ctx)); failed != nil {
		return errors.Join(err, failed)
	}
	return err
}

// try makes the plan, and has git look for what that cannot see.
func (m *move) try(ctx context.Context) error {
	if err := m.plan(ctx); err != nil || slices.ContainsFunc(m.Files, movedFile.goesFirst) { // git would refuse for that file's sake
		return err
	}
	return m.refusal(m.readTree(ctx, "--dry-run"))
}

func (m *move) readTree(ctx context.Context, flags ...string) error {
	trees := []string{m.From, m.To}
	if m.atFrom { // with one tree it does the same, and does not look up every file's object
		trees = trees[1:]
	}
	_, err := m.checkout.do(ctx, command{
		Args:   slices.Concat([]string{"read-tree", "-m", "-u"}, flags, trees),
		Config: []string{"core.trustctime=false"}, // a new link changes that time
	})
	return err
}

// refusal turns git's refusal to begin into an *InTheWay. It sees edits in files that are marked to be overlooked.
func (m *move) refusal(err error) error {
	failure, failed := errors.AsType[*Error](err)
	if !failed {
		return err
	}
	for _, f := range m.Files {
		if strings.Contains(failure.Stderr, "'"+f.Path+"' not uptodate") || strings.Contains(failure.Stderr, "'"+f.Path+"' would be") {
			return &InTheWay{Checkout: m.Top, Paths: []string{f.Path}}
		}
	}
	return fmt.Errorf("in %s, %w", m.Top, err)
}

// apply makes the plan, and moves the files and then the branch.
func (m *move) apply(ctx context.Context) error {
	refs := m.checkout.NewRefWriter(ctx, landReason)
	defer refs.Close()
	if err := m.plan(ctx); err != nil {
		return err
	}
	if m.unsettled { // give the command that may have just written the index time to set HEAD
		time.Sleep(min(time.Until(stampOf(filepath.Join(m.GitDir, "index")).time().Add(settleTime)), settleTime))
	}
	if err := refs.prepare(RefUpdate{Ref: "HEAD", From: m.From, To: m.To}); err != nil {
		return err
	}
	if err := m.applyLocked(ctx); err != nil {
		_ = m.settle(ctx) // best while HEAD cannot change; if it fails, the caller's try says why
		return err
	}
	return refs.commit()
}

const settleTime = 250 * time.Millisecond

func (m *move) applyLocked(ctx context.Context) error {
	if branch, err := m.checkout.Branch(ctx); err != nil {
		return err
	} else if branch != m.Branch {
		return errSwitched
	}
	if m.unsettled {
		if err := m.checkIdle(ctx); err != nil {
			return err
		}
	}
	for i, f := range m.Files {
		if f.Was.exists() {
			if err := cloneFile(m.path(f), m.kept(i)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	if err := m.checkUnchanged(); err != nil {
		return err
	}
	if err := m.begin(); err != nil {
		return err
	}
	if err := m.carry(ctx, movedFile.goesFirst); err != nil {
		return err
	}
	if err := m.refusal(m.keepingSaves(ctx, func() error { return m.readTree(ctx) })); err != nil {
		_, refused := errors.AsType[*InTheWay](err)
		m.Begun = !refused || slices.ContainsFunc(m.Files, movedFile.goesFirst)
		return err
	}
	if err := m.carry(ctx, func(f movedFile) bool { return f.Follows || f.Carried && !f.goesFirst() }); err != nil {
		return err
	}
	return m.checkUnchanged()
}

// checkUnchanged looks for an edit that was saved since the plan, into a file that git then takes away.
func (m *move) checkUnchanged() error {
	for i, f := range m.Files {
		if f.Path != "" && stampOf(m.kept(i)) != f.Was {
			return &InTheWay{Checkout: m.Top, Paths: []string{f.Path}}
		}
	}
	return nil
}

// goesFirst reports whether the file must be gone before git will move the others.
func (f movedFile) goesFirst() bool { return f.Carried && !f.New.Exists() }

// carry moves some of what git does not.
func (m *move) carry(ctx context.Context, which func(movedFile) bool) (err error) {
	for i, f := range m.Files {
		switch {
		case err != nil || !which(f):
		case f.Follows:
			err = m.checkout.moveSubmodule(ctx, f.Path, f.Old.ID, f.New.ID)
		case stampOf(m.path(f)) != f.Was:
			m.Files[i], err = movedFile{}, &InTheWay{Checkout: m.Top, Paths: []string{f.Path}}
		case f.New.Exists():
			err = replaceWith(m.carried(i), m.path(f))
		default:
			err = os.Remove(m.path(f))
		}
	}
	return err
}
