package home

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Bin is the folder that leads the panes' PATH. It holds only Program: the folder of the installed
// binary would put all else that is in it before the user's own choices.
func (h Home) Bin() string { return h.Path("bin") }

// Program is the rt that panes and agents' hooks run.
func (h Home) Program() string { return h.Path("bin", "rt") }

// KeepProgram makes Program a hard link to the running binary, or else a copy, so that hooks go on when the installed
// one is moved, removed or upgraded. A home that is full, or from which nothing may run, gets a symbolic link.
func (h Home) KeepProgram() error {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self) // macOS gives the name that it was called by
	}
	if err == nil {
		err = os.MkdirAll(h.Bin(), 0o700)
	}
	if err == nil && (copyProgram(self, h.Program()) != nil || unix.Access(h.Program(), unix.X_OK) != nil) {
		err = renameio.Symlink(self, h.Program())
	}
	if err != nil {
		return fmt.Errorf("cannot put rt on the panes' PATH: %w", err)
	}
	return nil
}

func sameBuild(a, b fs.FileInfo) bool { return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) }

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	// The copy is not synced, which would slow a start. After a power cut the sizes differ, or the time does.
	if kept, err := os.Lstat(to); err == nil && sameBuild(kept, info) {
		return nil
	}
	next := to + ".new"
	_ = os.Remove(next) // a crash may have left it, as a link that must not be written through
	defer os.Remove(next)
	if os.Link(from, next) == nil { // not across filesystems, nor to another user's file
		return os.Rename(next, to)
	}
	partial, err := os.OpenFile(next, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(partial, source)
	if err = errors.Join(err, partial.Close(), os.Chtimes(next, info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return os.Rename(next, to)
}
