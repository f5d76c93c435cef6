package store

import (
	"context"
	"database/sql"
	"errors"
)

// Blob returns the server state kept under name, or nil.
func (s *Store) Blob(name string) (data []byte, err error) {
	err = s.readers.each(`SELECT data FROM blobs WHERE name = ?`, []any{name},
		func(rows *sql.Rows) error { return rows.Scan(&data) })
	return data, explain(s.path, err)
}

// Blobs returns, by name, all that is kept under names with a prefix.
func (s *Store) Blobs(prefix string) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	err := s.readers.each(`SELECT name, data FROM blobs WHERE instr(name, ?) = 1`, []any{prefix}, func(rows *sql.Rows) error {
		var name string
		var data []byte
		err := rows.Scan(&name, &data)
		blobs[name] = data
		return err
	})
	return blobs, explain(s.path, err)
}

// SetBlob keeps server state under name. Nil deletes it. A blob can hold a
// secret, so what it replaces is overwritten, and lasts only in the log: see Scrub.
func (tx *Tx) SetBlob(name string, data []byte) error {
	// SQLite acts on a pragma when it compiles it, so these are not kept as statements.
	if _, err := tx.s.writerConn.ExecContext(context.Background(), `PRAGMA secure_delete = ON`); err != nil {
		return explain(tx.s.path, err)
	}
	defer func() { _, _ = tx.s.writerConn.ExecContext(context.Background(), `PRAGMA secure_delete = OFF`) }()
	if data == nil {
		return tx.exec(`DELETE FROM blobs WHERE name = ?`, name)
	}
	// What is stored already dirties no page, and so costs no sync.
	return tx.exec(`INSERT INTO blobs VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data WHERE data != excluded.data`, name, data)
}

// Scrub leaves no earlier version of a blob in the database's files, by moving
// the log into the database and emptying it.
func (s *Store) Scrub() error {
	return s.Write(func(*Tx) error {
		var busy bool
		var frames, moved int
		err := s.writerConn.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
		if busy {
			err = errors.New("its log still has old copies, since another program is reading it: rt stop empties the log")
		}
		return explain(s.path, err)
	})
}
