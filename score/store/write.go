package store

import (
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

	row *Record // what SQLite holds
}

// Author is who makes a change. See Record.
type Author struct{ Actor, Writer string }

// CheckID refuses an id that could not be a file's name.
func CheckID(id string) error {
	if id == "" || id[0] == '.' || len(id) > MaxID || !utf8.ValidString(id) ||
		strings.ContainsFunc(id, func(r rune) bool { return r == '/' || unicode.IsControl(r) }) {
		return fmt.Errorf("%w id %.60q: use 1 to %d bytes of UTF-8 with no slash, control character or leading dot", ErrInvalid, id, MaxID)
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
	if err := CheckID(k.ID); err != nil {
		return nil, err
	}
	c, err := tx.change(k)
	if err != nil {
		return nil, err
	}
	r := &Record{Key: k, Actor: by.Actor, Writer: by.Writer, Version: tx.Time.UnixMilli()}
	if old := c.Before; old == nil {
		r.Version = max(r.Version, tx.counters.deletedVersion+1)
	} else {
		r.Seq, r.Version, r.Since = old.Seq, max(r.Version, old.Version+1), old.Version
		if old.Writer == by.Writer {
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
	case c.Before == nil:
		tx.counters.record++
		r.Seq = tx.counters.record
	}
	c.After = r
	return r, nil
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
		return tx.exec(`UPDATE records SET version = ?, actor = ?, writer = ?, since = ?, data = ? WHERE seq = ?`,
			r.Version, r.Actor, r.Writer, r.Since, string(r.body), r.Seq)
	}
	if row != nil {
		if err := tx.exec(`DELETE FROM records WHERE seq = ?`, row.Seq); err != nil || r == nil {
			return err
		}
	}
	return tx.exec(`INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		r.Seq, r.Table, r.Scope, r.ID, r.Version, r.Actor, r.Writer, r.Since, string(r.body))
}
