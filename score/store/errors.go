package store

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"golang.org/x/sys/unix"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// The failures that callers tell apart.
var (
	ErrFull     = errors.New("the disk is full")
	ErrReadOnly = errors.New("it is read-only")
	ErrDamaged  = errors.New("is damaged")
	ErrNewer    = errors.New("is from a newer version of Ragtime")
	ErrGone     = errors.New("was removed or replaced while the server ran")
	ErrClosed   = errors.New("the server is stopping")
	ErrInvalid  = errors.New("invalid")
	ErrTooLarge = errors.New("too large")
)

// explain turns a failure of SQLite or the disk into its cause and the way out.
func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	code := 0
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code = e.Code() & 0xff
	}
	if code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB {
		err = fmt.Errorf("%w (%s)", ErrDamaged, err.Error())
	}
	unwritable := code == sqlite3.SQLITE_IOERR || code == sqlite3.SQLITE_CANTOPEN
	switch {
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("%s %w and was left as it is: restore a copy, try sqlite3's .recover, or move it away to start empty", path, err)
	case errors.Is(err, ErrNewer):
		return fmt.Errorf("%s %w and was left as it is: upgrade rt", path, err)
	case code == sqlite3.SQLITE_FULL, errors.Is(err, unix.ENOSPC), errors.Is(err, unix.EDQUOT), unwritable && diskFull(path):
		return fmt.Errorf("cannot write %s: %w; free some space and try again (nothing stored was lost)", path, ErrFull)
	case code == sqlite3.SQLITE_READONLY, errors.Is(err, unix.EROFS), errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("cannot write %s: %w; make it and its folder writable, or set RAGTIME_HOME to another", path, ErrReadOnly)
	}
	return fmt.Errorf("%s: %w", path, err)
}

// diskFull is needed because SQLite reports a failure to grow its shared-memory
// file as an I/O error.
func diskFull(path string) bool {
	var st unix.Statfs_t
	return unix.Statfs(filepath.Dir(path), &st) == nil && st.Bavail < 16
}
