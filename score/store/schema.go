package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// applicationID marks the file as Ragtime's: "Ragt".
const applicationID = 0x52616774

// migrations[n] takes a database from format n to n+1. Never change one that
// has been released: add another, and a fixture for it. They are functions, so that
// no command pays for their text as it starts.
var migrations = []func() string{func() string { return format1 }, toFormat2, toFormat3}

const format1 = `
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
`

func toFormat2() string {
	return `
ALTER TABLE records RENAME COLUMN writer TO actor_id;
ALTER TABLE records ADD COLUMN process INTEGER NOT NULL DEFAULT 0;
UPDATE records SET actor_id = actor;

-- The record's place in the order of creation, for the undoing of a delete.
ALTER TABLE history ADD COLUMN seq INTEGER NOT NULL DEFAULT 0;
CREATE INDEX history_by_record ON history (record);

-- The rule that an index was made for, or '' for the server. No rule is called
-- '?', so the indexes of format 1 go, and those that are needed come back.
ALTER TABLE indexes ADD COLUMN rule TEXT NOT NULL DEFAULT '?';

-- A nudge that a record in its recipient's directory caused is a message, and now says so itself.
UPDATE effects SET data = json_set(effects.data,
	'$.from', coalesce(nullif(CAST(r.data ->> 'from' AS TEXT), ''), effects.data ->> 'actor'),
	'$.urgent', json(iif(effects.data ->> 'urgent' OR json_type(r.data, '$.now') = 'true', 'true', 'false')))
FROM records AS r
WHERE effects.data ->> 'kind' = 'nudge' AND r.scope = effects.data ->> 'target'
	AND (r.tbl, r.id, r.scope) = (effects.data ->> '$.cause.table', effects.data ->> '$.cause.id', effects.data ->> '$.cause.scope');
` + renameTaskFields("TRUE", "commit", "cost_before", "cost_usd", "delay", "diffstat", "flaky", "kept_for",
		"landed", "landed_on", "landing", "owner_id", "returned", "stuck_on") +
		// On a finished task it was the rules' already.
		renameTaskFields("BODY ->> 'state' IN ('inbox', 'pending', 'active', 'blocked', 'failed')", "branch")
}

// renameTaskFields puts user_ before the name of fields that were a writer's own, and are now the built-in rules'
// to keep, in each BODY that meets a condition. History changes too, since undo puts its bodies back.
func renameTaskFields(condition string, fields ...string) (statements string) {
	const statement = `UPDATE PLACE SET BODY = json_set(json_remove(BODY, '$.FIELD'),
			iif(json_type(BODY, '$.user_FIELD') IS NULL, '$.user_FIELD', '$.user_user_FIELD'), BODY -> '$.FIELD')
		WHERE tbl = 'tasks' AND iif(instr(BODY, '"FIELD"'), json_type(BODY, '$.FIELD') IS NOT NULL AND `
	for _, field := range fields {
		for _, at := range [][2]string{{"records", "data"}, {"history", "before"}, {"history", "after"}} {
			statements += strings.NewReplacer("PLACE", at[0], "BODY", at[1], "FIELD", field).Replace(statement + condition + ", FALSE);")
		}
	}
	return statements
}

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

// migrate brings the database up to date, in one transaction.
func migrate(conn *sql.Conn, format int) error {
	ctx := context.Background()
	// A commit writes a small row to each of several trees, and a whole page for each.
	if _, err := conn.ExecContext(ctx, `PRAGMA page_size = 1024; PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	if format == 1 {
		// Its free pages hold deleted blobs. This needs room, and a full disk must not stop an upgrade.
		defer func() { _, _ = conn.ExecContext(ctx, `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`) }()
	}
	if format == Format() {
		return nil
	}
	var steps []string
	for _, step := range migrations[format:] {
		steps = append(steps, step())
	}
	_, err := conn.ExecContext(ctx, fmt.Sprintf(`BEGIN IMMEDIATE; %s; PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT`,
		strings.Join(steps, ";"), applicationID, Format()))
	if err != nil {
		_, _ = conn.ExecContext(ctx, `ROLLBACK`) // fails if SQLite has done it already
	}
	return err
}
