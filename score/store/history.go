package store

import (
	"database/sql"
	"math"
	"slices"
	"time"
)

// Retention bounds history. It is trimmed in batches, so that most commits do
// not pay for it, and can be a tenth over. The zero value keeps everything.
type Retention struct {
	Entries int64
	Bytes   int64 // of the bodies before and after
}

// SetRetention takes effect with the next entry.
func (s *Store) SetRetention(r Retention) {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	s.retention, s.trimmedAt = r, sequences{}
}

// Append adds an entry to history, and returns it complete.
func (tx *Tx) Append(e Entry, before, after *Record) (Entry, error) {
	was, now := before.text(), after.text()
	c := &tx.counters
	c.entry++
	c.historyBytes += int64(len(was) + len(now) + len(e.Reason))
	e.ID, e.Time, e.Before, e.After = c.entry, time.UnixMilli(tx.Time.UnixMilli()), before.Body(), after.Body()
	err := tx.exec(`INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.ID, c.historyBytes, e.Time.UnixMilli(), e.Actor, e.Writer, e.Op, e.Path, e.From,
		e.Key.Table, e.Key.Scope, e.Key.ID, e.Rule, e.Reason, e.Cause, e.Undoes, was, now)
	if err != nil {
		return e, err
	}
	return e, tx.trimHistory()
}

func (tx *Tx) trimHistory() error {
	const batch = 128
	keep, now, last := tx.s.retention, tx.counters, tx.s.trimmedAt
	if keep == (Retention{}) || now.entry-last.entry < min(batch, keep.Entries/10) && now.historyBytes-last.historyBytes < keep.Bytes/10 {
		return nil
	}
	tx.s.trimmedAt = now
	return tx.exec(`DELETE FROM history WHERE id < (SELECT id FROM history WHERE id > ? AND total_bytes > ? ORDER BY id LIMIT 1)`,
		now.entry-keep.Entries, now.historyBytes-keep.Bytes)
}

const newestFirst = ` ORDER BY id DESC LIMIT +?`

// entries runs a query on history.
func (s *Store) entries(clauses string, args ...any) (entries []Entry, err error) {
	err = s.readers.each(`SELECT id, time, actor, writer, op, path, from_path, tbl, scope, record,
		rule, reason, cause, undoes, before, after FROM history `+clauses, args, func(rows *sql.Rows) error {
		var e Entry
		var ms int64
		var before, after []byte
		err := rows.Scan(&e.ID, &ms, &e.Actor, &e.Writer, &e.Op, &e.Path, &e.From, &e.Key.Table, &e.Key.Scope, &e.Key.ID,
			&e.Rule, &e.Reason, &e.Cause, &e.Undoes, &before, &after)
		if err == nil && len(before) > 0 {
			e.Before, err = Decode(before)
		}
		if err == nil && len(after) > 0 {
			e.After, err = Decode(after)
		}
		e.Time = time.UnixMilli(ms)
		entries = append(entries, e)
		return err
	})
	return entries, explain(s.path, err)
}

// History returns entries, oldest first.
func (s *Store) History(q HistoryQuery) (entries []Entry, err error) {
	where, args := `WHERE id > ?`, []any{q.After}
	if q.Under != "" {
		where += ` AND (instr(path || '/', ?) = 1 OR instr(from_path || '/', ?) = 1)`
		args = append(args, q.Under+"/", q.Under+"/")
	}
	if q.Actor != "" {
		where += ` AND actor = ?`
		args = append(args, q.Actor)
	}
	if q.Refusals {
		where += ` AND reason != ''`
	}
	if q.Limit <= 0 {
		q.Limit = math.MaxInt
	}
	if q.Key == (Key{}) {
		entries, err = s.entries(where+newestFirst, append(args, q.Limit)...)
	} else {
		entries, err = s.entriesOf(q.Key, q.Limit, where, args...)
	}
	slices.Reverse(entries)
	return entries, err
}

// LastChange returns the latest change to a record, or nil.
func (s *Store) LastChange(k Key) (*Entry, error) {
	return first(s.entriesOf(k, 1, `WHERE reason = ''`))
}

// LastUndoable returns the latest change that an actor asked for with one of
// these operations and that has not been undone, or nil.
func (s *Store) LastUndoable(actor string, ops ...string) (*Entry, error) {
	list, err := Encode(ops)
	if err != nil {
		return nil, err
	}
	return first(s.entries(`AS h WHERE actor = ? AND reason = '' AND cause = 0 AND op IN (SELECT value FROM json_each(?))
		AND NOT EXISTS (SELECT 1 FROM history WHERE undoes = h.id AND undoes != 0) ORDER BY id DESC LIMIT 1`, actor, string(list)))
}

// WithConsequences returns an entry followed by those that it caused, or
// nothing if it is not in history.
func (s *Store) WithConsequences(id int64) ([]Entry, error) {
	return s.entries(`WHERE id >= ?1 AND id < coalesce(
		(SELECT id FROM history WHERE id > ?1 AND cause != ?1 ORDER BY id LIMIT 1), 9e18)
		AND EXISTS (SELECT 1 FROM history WHERE id = ?1) ORDER BY id`, id)
}

func first(entries []Entry, err error) (*Entry, error) {
	if len(entries) == 0 {
		return nil, err
	}
	return &entries[0], err
}
