package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits of a record.
const (
	MaxSize  = 1 << 20
	MaxDepth = 100
	MaxID    = 250 // with ".json", the longest name a file can have

	// allowance is for id, updated_at and the fields that rules add, so that a
	// body just within MaxSize is not refused for what its writer did not write.
	allowance  = 4 << 10
	maxWritten = 256 << 20
)

// Change is all that a transaction has done to one record.
type Change struct {
	Key           Key
	Before, After *Record // nil where it does not exist

	row   *Record // what SQLite holds
	place int64   // the Seq that it is to have if it is made
}

// CheckID refuses a new id that could not be a file's name, or could not be shown
// as it is: a path that an agent is told to use must be the real one.
func CheckID(id string) error {
	const zeroWidthNonJoiner, zeroWidthJoiner = 0x200c, 0x200d // parts of words and emoji
	unfit := func(r rune) bool {
		return r == '/' || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && r != zeroWidthNonJoiner && r != zeroWidthJoiner
	}
	if id == "" || id[0] == '.' || len(id) > MaxID || !utf8.ValidString(id) || strings.ContainsFunc(id, unfit) {
		return fmt.Errorf("%w id %.60q: use 1 to %d bytes of UTF-8 with no slash, leading dot, control or invisible character", ErrInvalid, id, MaxID)
	}
	letters := strings.Map(func(r rune) rune {
		if r != '[' && !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, id)
	if strings.Contains(letters, "[ragtime") {
		return fmt.Errorf("%w id %.60q: it looks like the frame around a message", ErrInvalid, id)
	}
	return nil
}

// Changes returns the records that differ from when the transaction began, in
// the order that they were first written.
func (tx *Tx) Changes() []*Change {
	var changes []*Change
	for _, c := range tx.changes {
		if c.Before != c.After {
			changes = append(changes, c)
		}
	}
	return changes
}

// Get returns a record as the transaction has left it, or nil.
func (tx *Tx) Get(k Key) (*Record, error) {
	if c := tx.byKey[k]; c != nil {
		return c.After, nil
	}
	if r := tx.found[k]; r != nil {
		return r, nil
	}
	return tx.s.get(tx.s.writer, k)
}

func (tx *Tx) change(k Key) (*Change, error) {
	c := tx.byKey[k]
	if c == nil {
		r, err := tx.Get(k)
		if err != nil {
			return nil, err
		}
		if tx.byKey == nil {
			tx.byKey, tx.unsaved = map[Key]*Change{}, map[string][]*Change{}
		}
		c = &Change{Key: k, Before: r, After: r, row: r}
		tx.byKey[k] = c
		tx.changes = append(tx.changes, c)
	}
	tx.unsaved[k.Table] = append(tx.unsaved[k.Table], c)
	was := c.After
	tx.OnFailure(func() { c.After, tx.unsaved[k.Table] = was, append(tx.unsaved[k.Table], c) })
	return c, nil
}

// Put stores a record. Its version rises once in a transaction, and not at all
// if the content ends as it began.
func (tx *Tx) Put(k Key, data Object, by Author) (*Record, error) {
	if err := CheckName("table", k.Table); err != nil {
		return nil, err
	}
	c, err := tx.change(k)
	if err != nil {
		return nil, err
	}
	r := &Record{Key: k, Author: by, Version: tx.Time.UnixMilli()}
	if old := c.Before; old == nil {
		if err := CheckID(k.ID); err != nil && c.place == 0 {
			return nil, err
		}
		r.Version = max(r.Version, tx.counters.deletedVersion+1)
	} else {
		r.Seq, r.Version, r.Since = old.Seq, max(r.Version, old.Version+1), old.Version
		if old.Author == by {
			r.Since = old.Since
		}
	}
	if err := r.fill(data); err != nil {
		return nil, err
	}
	if tx.written += len(r.body); tx.written > maxWritten {
		return nil, fmt.Errorf("the change is %w: one event may write %d MiB", ErrTooLarge, maxWritten>>20)
	}
	switch {
	case SameContent(r.Data, c.After.Body()):
		return c.After, nil
	case SameContent(r.Data, c.Before.Body()):
		r = c.Before
	case c.After != nil:
		r.Seq = c.After.Seq
	case c.place != 0:
		r.Seq = c.place
	case c.Before == nil:
		tx.counters.record++
		r.Seq = tx.counters.record
	}
	c.After = r
	return r, nil
}

// KeepPlace has a deleted record, if it is put again, take its former place in
// the order of creation.
func (tx *Tx) KeepPlace(k Key, seq int64) error {
	c, err := tx.change(k)
	if err != nil || c.Before != nil || seq > tx.s.counters.record {
		return err
	}
	taken := false
	err = tx.s.writer.each(`SELECT 1 FROM records WHERE seq = ?`, []any{seq}, func(*sql.Rows) error { taken = true; return nil })
	if !taken {
		c.place = seq
	}
	return explain(tx.s.path, err)
}

// fill gives the record its own copy of data, with id and version.
func (r *Record) fill(data Object) (err error) {
	if tooDeep(map[string]any(data), MaxDepth) {
		return fmt.Errorf("%w record: it is nested more than %d levels deep", ErrInvalid, MaxDepth)
	}
	fields := make(Object, len(data)+2)
	maps.Copy(fields, data)
	fields[FieldID], fields[FieldVersion] = r.ID, json.Number(strconv.FormatInt(r.Version, 10))
	if r.body, err = Encode(fields); err != nil {
		return fmt.Errorf("%w record: %w", ErrInvalid, err)
	}
	if len(r.body) > MaxSize+allowance {
		return fmt.Errorf("the record is %w: the limit is 1 MiB", ErrTooLarge)
	}
	r.Data, err = Decode(r.body)
	return err
}

func tooDeep(v any, levels int) bool {
	switch v := v.(type) {
	case map[string]any:
		for _, item := range v {
			if levels == 0 || tooDeep(item, levels-1) {
				return true
			}
		}
	case []any:
		for _, item := range v {
			if levels == 0 || tooDeep(item, levels-1) {
				return true
			}
		}
	default:
		return false
	}
	return levels == 0
}

// Delete removes a record, if it exists.
func (tx *Tx) Delete(k Key) error {
	c, err := tx.change(k)
	if err == nil && c.After != nil {
		tx.counters.deletedVersion = max(tx.counters.deletedVersion, c.After.Version)
		c.After = nil
	}
	return err
}

// flush writes a table's changes to SQLite.
func (tx *Tx) flush(table string) error {
	for _, c := range tx.unsaved[table] {
		if c.row == c.After {
			continue
		}
		if err := tx.save(c.row, c.After); err != nil {
			return err
		}
		if err := tx.indexLists(table, c.row, c.After); err != nil {
			return err
		}
		c.row = c.After
	}
	delete(tx.unsaved, table)
	return tx.err
}

func (tx *Tx) save(row, r *Record) error {
	if row != nil && r != nil && row.Seq == r.Seq {
		return tx.exec(`UPDATE records SET version = ?, actor = ?, actor_id = ?, process = ?, since = ?, data = ? WHERE seq = ?`,
			r.Version, r.Actor, r.ActorID, r.Process, r.Since, string(r.body), r.Seq)
	}
	if row != nil {
		if err := tx.exec(`DELETE FROM records WHERE seq = ?`, row.Seq); err != nil || r == nil {
			return err
		}
	}
	return tx.exec(`INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		r.Seq, r.Table, r.Scope, r.ID, r.Version, r.Actor, r.ActorID, r.Since, string(r.body), r.Process)
}
