package store

import (
	"cmp"
	"database/sql"
	"iter"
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

// Append adds an entry to history, and returns it complete. Its time is the transaction's, unless it has one.
func (tx *Tx) Append(e Entry, before, after *Record) (Entry, error) {
	was, now := before.text(), after.text()
	c := &tx.counters
	c.entry++
	c.historyBytes += int64(len(was) + len(now) + len(e.Reason))
	e.ID, e.Time, e.Before, e.After = c.entry, time.UnixMilli(cmp.Or(e.Time, tx.Time).UnixMilli()), before.Body(), after.Body()
	if before != nil {
		e.Seq = before.Seq
	}
	err := tx.exec(`INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.ID, c.historyBytes, e.Time.UnixMilli(), e.Actor, e.Writer, e.Op, e.Path, e.From,
		e.Key.Table, e.Key.Scope, e.Key.ID, e.Rule, e.Reason, e.Cause, e.Undoes, was, now, e.Seq)
	if err != nil {
		return e, err
	}
	return e, tx.trimHistory()
}

func (tx *Tx) trimHistory() error {
	const most = 128
	keep, now, last := tx.s.retention, tx.counters, tx.s.trimmedAt
	if keep == (Retention{}) || now.entry-last.entry < min(most, keep.Entries/10) && now.historyBytes-last.historyBytes < keep.Bytes/10 {
		return nil
	}
	tx.s.trimmedAt = now
	return tx.exec(`DELETE FROM history WHERE id < (SELECT id FROM history WHERE id > ? AND total_bytes > ? ORDER BY id LIMIT 1)`,
		now.entry-keep.Entries, now.historyBytes-keep.Bytes)
}

const entryColumns = `SELECT id, time, actor, writer, op, path, from_path, tbl, scope, record,
	rule, reason, cause, undoes, seq, before, after FROM history `

// scanEntry also returns the bytes that it has read.
func scanEntry(rows *sql.Rows) (e Entry, size int, err error) {
	var ms int64
	var before, after sql.RawBytes
	err = rows.Scan(&e.ID, &ms, &e.Actor, &e.Writer, &e.Op, &e.Path, &e.From, &e.Key.Table, &e.Key.Scope, &e.Key.ID,
		&e.Rule, &e.Reason, &e.Cause, &e.Undoes, &e.Seq, &before, &after)
	if err == nil && len(before) > 0 {
		e.Before, err = Decode(before)
	}
	if err == nil && len(after) > 0 {
		e.After, err = Decode(after)
	}
	e.Time = time.UnixMilli(ms)
	return e, len(before) + len(after) + len(e.Reason), err
}

// entries runs a query on history.
func (s *Store) entries(clauses string, args ...any) (entries []Entry, err error) {
	err = s.readers.each(entryColumns+clauses, args, func(rows *sql.Rows) error {
		e, _, err := scanEntry(rows)
		entries = append(entries, e)
		return err
	})
	return entries, explain(s.path, err)
}

// where is the query's WHERE clause, but for After and Limit.
func (q HistoryQuery) where() (where string, args []any) {
	where = `WHERE true`
	and := func(test string, values ...any) { where, args = where+` AND `+test, append(args, values...) }
	if q.Key != (Key{}) {
		and(`record = ? AND tbl = ? AND scope = ?`, q.Key.ID, q.Key.Table, q.Key.Scope)
	}
	if q.Under != "" {
		and(`(instr(path || '/', ?) = 1 OR instr(from_path || '/', ?) = 1)`, q.Under+"/", q.Under+"/")
	}
	if q.Actor != "" {
		and(`actor = ?`, q.Actor)
	}
	if q.Refusals {
		and(`reason != ''`)
	}
	if !q.Since.IsZero() {
		and(`time >= ?`, q.Since.UnixMilli())
	}
	return where, slices.Clip(args)
}

// Entries yields entries, oldest first, up to the latest that there was when it began.
func (s *Store) Entries(q HistoryQuery) iter.Seq2[Entry, error] {
	where, args := q.where()
	s.mu.RLock()
	latest := s.counters.entry
	s.mu.RUnlock()
	where, args = where+` AND id <= ? AND id > ?`, slices.Clip(append(args, latest))
	return inBatches(func(b *batch[Entry]) error {
		after := q.After
		if b.last.ID != 0 {
			after = b.last.ID
		} else if q.Limit > 0 {
			err := s.readers.each(`SELECT id FROM history `+where+` ORDER BY id DESC LIMIT 1 OFFSET +?`, append(args, after, q.Limit),
				func(rows *sql.Rows) error { return rows.Scan(&after) })
			if err != nil {
				return explain(s.path, err)
			}
		}
		return explain(s.path, b.fill(s.readers, entryColumns+where+` ORDER BY id`, append(args, after), scanEntry))
	})
}

// History returns all that Entries yields.
func (s *Store) History(q HistoryQuery) (entries []Entry, err error) {
	for e, err := range s.Entries(q) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// LastChange returns the latest change to a record, or nil.
func (s *Store) LastChange(k Key) (*Entry, error) {
	where, args := HistoryQuery{Key: k}.where()
	return first(s.entries(where+` AND reason = '' ORDER BY id DESC LIMIT 1`, args...))
}

// LastUndoable returns the latest change that an actor asked for with one of
// these operations and that has not been undone, or nil. The entry's Writer must be
// actorID, or one of its terminals.
func (s *Store) LastUndoable(actor, actorID string, ops ...string) (*Entry, error) {
	list, err := Encode(ops)
	if err != nil {
		return nil, err
	}
	return first(s.entries(`AS h WHERE actor = ? AND instr(writer || ':', ? || ':') = 1 AND reason = '' AND cause = 0 AND op IN (SELECT value FROM json_each(?))
		AND NOT EXISTS (SELECT 1 FROM history WHERE undoes = h.id AND undoes != 0) ORDER BY id DESC LIMIT 1`, actor, actorID, string(list)))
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
