package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// Backup writes the database, as of one commit, to a file that only its owner
// can read. The file is replaced whole or not at all, and no writer waits.
func (s *Store) Backup(ctx context.Context, file string) (err error) {
	if err := s.checkBackupFile(file); err != nil {
		return err
	}
	dir := filepath.Dir(file)
	pending, err := renameio.NewPendingFile(file, renameio.WithTempDir(dir), renameio.WithStaticPermissions(0o600))
	if err != nil {
		return explain(file, err)
	}
	defer func() { err = errors.Join(err, pending.Cleanup()) }()
	if _, err := s.db.ExecContext(ctx, `VACUUM INTO ?`, pending.Name()); err != nil {
		return explain(file, err)
	}
	return explain(file, pending.CloseAtomicallyReplace())
}

func (s *Store) checkBackupFile(file string) error {
	if info, err := os.Lstat(file); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file: name one, such as ragtime-backup.db", file)
	}
	there, _ := os.Stat(filepath.Dir(file))
	here, _ := os.Stat(filepath.Dir(s.path))
	suffix, named := strings.CutPrefix(filepath.Base(file), filepath.Base(s.path))
	if os.SameFile(here, there) && named && slices.Contains([]string{"", "-wal", "-shm", "-journal"}, suffix) {
		return fmt.Errorf("%s is part of the database itself: name another file", file)
	}
	return nil
}
