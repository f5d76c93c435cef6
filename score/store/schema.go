package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// applicationID marks the file as Ragtime's: "Ragt".
const applicationID = 0x52616774

// migrations[n] takes a database from format n to n+1. Never change one that
// has been released: add another, and a fixture for it.
var migrations = []string{`
CREATE TABLE records (
	seq     INTEGER PRIMARY KEY,
	tbl     TEXT NOT NULL,
	scope   TEXT NOT NULL,
	id      TEXT NOT NULL,
	version INTEGER NOT NULL,
	actor   TEXT NOT NULL,
	writer  TEXT NOT NULL,
	since   INTEGER NOT NULL,
	data    TEXT NOT NULL
);
CREATE UNIQUE INDEX records_by_key ON records (tbl, id, scope);

-- The field that scopes a table's ids.
CREATE TABLE key_fields (tbl TEXT PRIMARY KEY, field TEXT NOT NULL) WITHOUT ROWID;

-- Indexes made on demand. One with a list_field is kept in members.
CREATE TABLE indexes (name TEXT PRIMARY KEY, tbl TEXT NOT NULL, list_field TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE members (
	name  TEXT NOT NULL,
	value TEXT NOT NULL,
	seq   INTEGER NOT NULL,
	PRIMARY KEY (name, value, seq)
) WITHOUT ROWID;

CREATE TABLE history (
	id          INTEGER PRIMARY KEY,
	total_bytes INTEGER NOT NULL,
	time        INTEGER NOT NULL,
	actor       TEXT NOT NULL,
	writer      TEXT NOT NULL,
	op          TEXT NOT NULL,
	path        TEXT NOT NULL,
	from_path   TEXT NOT NULL,
	tbl         TEXT NOT NULL,
	scope       TEXT NOT NULL,
	record      TEXT NOT NULL,
	rule        TEXT NOT NULL,
	reason      TEXT NOT NULL,
	cause       INTEGER NOT NULL,
	undoes      INTEGER NOT NULL,
	before      TEXT NOT NULL,
	after       TEXT NOT NULL
);
CREATE INDEX history_refusals ON history (id) WHERE reason != '';
CREATE INDEX history_undone ON history (undoes) WHERE undoes != 0;

CREATE TABLE effects (id INTEGER PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE blobs (name TEXT PRIMARY KEY, data BLOB NOT NULL);
`}

// Format is the number of the format that this version writes.
func Format() int { return len(migrations) }

// inspect returns the format of the database at path, having made sure, without
// writing to it, that it is sound and can be written.
func inspect(path string) (format int, err error) {
	if err := unix.Access(filepath.Dir(path), unix.W_OK); err != nil {
		return 0, err
	}
	// SQLite gives its journal the permissions of this file.
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	info, err := f.Stat()
	if err = errors.Join(err, f.Close()); err != nil || info.Size() == 0 {
		return 0, err
	}

	db, err := sql.Open("sqlite", dsn(path, url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(5000)"}}))
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	var application, objects int
	err = db.QueryRow(`SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_user_version, pragma_application_id`).Scan(&format, &application, &objects)
	switch {
	case err != nil:
		return 0, err
	case application != applicationID && objects > 0:
		return 0, fmt.Errorf("%w (it is another program's)", ErrDamaged)
	case format > Format():
		return 0, fmt.Errorf("%w (format %d; this rt reads up to %d)", ErrNewer, format, Format())
	}
	var verdict string
	if err := db.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return 0, err
	}
	if verdict != "ok" {
		return 0, fmt.Errorf("%w (it fails SQLite's check)", ErrDamaged)
	}
	return format, nil
}

// migrate brings the database up to date. Each step is a transaction, so a
// failure leaves the format before it.
func migrate(conn *sql.Conn, format int) error {
	ctx := context.Background()
	// A commit writes a small row to each of several trees, and a whole page for each.
	if _, err := conn.ExecContext(ctx, `PRAGMA page_size = 1024; PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	for ; format < Format(); format++ {
		step := fmt.Sprintf(`BEGIN IMMEDIATE; %s; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT`,
			migrations[format], applicationID, format+1)
		if _, err := conn.ExecContext(ctx, step); err != nil {
			return err
		}
	}
	return nil
}
