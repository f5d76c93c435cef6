package home

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Bin is the folder that leads the panes' PATH. It holds only Program: the folder of the installed
// binary would put all else that is in it before the user's own choices.
func (h Home) Bin() string { return h.Path("bin") }

// Program is the rt that panes and agents' hooks run.
func (h Home) Program() string { return h.Path("bin", "rt") }

// KeepProgram makes Program a copy of the running binary, so that hooks go on when the installed one
// is moved, removed or upgraded. A home that is full, or from which nothing may run, gets a link.
func (h Home) KeepProgram() error {
	self, err := os.Executable()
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
	if kept, err := os.Lstat(to); err == nil && kept.Size() == info.Size() && kept.ModTime().Equal(info.ModTime()) {
		return nil
	}
	partial, err := os.OpenFile(to+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.Copy(partial, source)
	if err = errors.Join(err, partial.Close(), os.Chtimes(partial.Name(), info.ModTime(), info.ModTime())); err != nil {
		return err
	}
	return os.Rename(partial.Name(), to)
}
