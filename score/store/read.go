package store

import (
	"database/sql"
	"fmt"
	"iter"
	"strings"
)

const recordColumns = `SELECT seq, tbl, scope, id, version, actor, actor_id, process, since, data`

const (
	maxAnswer = 256 << 20 // bytes that one query can return
	maxFound  = 16 << 20  // bytes of answers that a transaction holds on to
)

// scanRecord also returns the bytes that it has read.
func scanRecord(rows *sql.Rows) (r *Record, size int, err error) {
	r = new(Record)
	err = rows.Scan(&r.Seq, &r.Table, &r.Scope, &r.ID, &r.Version, &r.Actor, &r.ActorID, &r.Process, &r.Since, &r.body)
	if err == nil {
		r.Data, err = Decode(r.body)
	}
	return r, len(r.body), err
}

func selectRecords(on *statements, query string, args ...any) (records []*Record, err error) {
	total := 0
	err = on.each(recordColumns+query, args, func(rows *sql.Rows) error {
		r, size, err := scanRecord(rows)
		if total += size; total > maxAnswer {
			return fmt.Errorf("the answer is %w (over %d MiB): give the query a limit", ErrTooLarge, maxAnswer>>20)
		}
		records = append(records, r)
		return err
	})
	return records, err
}

// Get returns a record as last committed, or nil.
func (s *Store) Get(k Key) (*Record, error) {
	if r, ok, _ := s.cached(k); ok {
		return r, nil
	}
	// Each commit empties the batch caches of the readers, but not the writer's.
	if s.writeMu.TryLock() {
		defer s.writeMu.Unlock()
		return s.get(s.writer, k)
	}
	return s.get(s.readers, k)
}

func (s *Store) cached(k Key) (r *Record, ok bool, commits uint64) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	r, ok = s.hot.get(k)
	return r, ok, s.hot.commits
}

func (s *Store) get(on *statements, k Key) (*Record, error) {
	r, ok, commits := s.cached(k)
	if ok {
		return r, nil
	}
	found, err := selectRecords(on, ` FROM records WHERE tbl = ? AND id = ? AND scope = ?`, k.Table, k.ID, k.Scope)
	if err != nil {
		return nil, explain(s.path, err)
	}
	if len(found) > 0 {
		r = found[0]
	}
	s.mu.Lock()
	if s.hot.commits == commits { // else r may be out of date already
		s.hot.put(k, r)
	}
	s.mu.Unlock()
	return r, nil
}

const byID = ` FROM records WHERE tbl = ? AND id = ? ORDER BY scope`

// Named returns the records with an id, in every scope.
func (s *Store) Named(table, id string) ([]*Record, error) {
	found, err := selectRecords(s.readers, byID, table, id)
	return found, explain(s.path, err)
}

// Named returns the records with an id, in every scope.
func (tx *Tx) Named(table, id string) ([]*Record, error) {
	if err := tx.flush(table); err != nil {
		return nil, err
	}
	found, err := selectRecords(tx.s.writer, byID, table, id)
	return found, explain(tx.s.path, err)
}

// read runs a reader's query, given its plan and its FROM and WHERE clauses.
func (s *Store) read(table string, q Query, run func(p *plan, from string) error) error {
	p, err := newPlan(table, q)
	if err != nil {
		return err
	}
	s.querying.RLock()
	defer s.querying.RUnlock()
	s.mu.RLock()
	indexes := s.indexes
	s.mu.RUnlock()
	if p.wants(indexes) {
		s.later(p.index.name, func(tx *Tx) error {
			_, err := tx.plan(table, q)
			return err
		})
	}
	return explain(s.path, run(p, p.from(indexes)))
}

func (p *plan) run(on *statements, from string, q Query) ([]*Record, error) {
	if q.Limit <= 0 {
		q.Limit = -1
	}
	// With a bare ? for the limit, SQLite compiles the statement again on each run.
	return selectRecords(on, from+` ORDER BY `+p.order+` LIMIT +? OFFSET +?`, append(p.args, q.Limit, q.Offset)...)
}

// Query returns committed records.
func (s *Store) Query(table string, q Query) (found []*Record, err error) {
	err = s.read(table, q, func(p *plan, from string) error {
		found, err = p.run(s.readers, from, q)
		return err
	})
	return found, err
}

// Records yields the records that match, oldest first. Commits go on meanwhile:
// each record comes at most once, as it was when its turn came.
func (s *Store) Records(table string, where Filter) iter.Seq2[*Record, error] {
	return inBatches(func(b *batch[*Record]) error {
		var after int64
		if b.last != nil {
			after = b.last.Seq
		}
		return s.read(table, Query{Where: where}, func(p *plan, from string) error {
			// Where no index gives the order, it is numbers that are sorted in memory, and not whole records.
			next := `SELECT seq` + from + ` AND seq > ? ORDER BY seq LIMIT +?`
			query := recordColumns + ` FROM records WHERE seq IN (` + next + `) ORDER BY seq`
			return b.fill(s.readers, query, append(p.args, after, batchRows), scanRecord)
		})
	})
}

// Query returns records as the transaction has left them.
func (tx *Tx) Query(table string, q Query) ([]*Record, error) {
	p, err := tx.plan(table, q)
	if err != nil {
		return nil, err
	}
	found, err := p.run(tx.s.writer, p.from(tx.indexes), q)
	if tx.found == nil && len(found) > 0 {
		tx.found = map[Key]*Record{}
	}
	for _, r := range found {
		if tx.foundBytes += len(r.body); tx.foundBytes < maxFound {
			tx.found[r.Key] = r
		}
	}
	return found, explain(tx.s.path, err)
}

// Search is Query, for records with text in any of their strings, ignoring ASCII case.
func (s *Store) Search(table, text string, q Query) (found []*Record, err error) {
	quoted, err := Encode(text)
	if err != nil {
		return nil, err
	}
	err = s.read(table, q, func(p *plan, from string) error {
		// The first test is cheap, and spares most records the second.
		p.args = append(p.args, string(quoted[1:len(quoted)-1]), text)
		found, err = p.run(s.readers, from+` AND instr(lower(data), lower(?))
			AND EXISTS (SELECT 1 FROM json_tree(data) WHERE type = 'text' AND instr(lower(atom), lower(?)))`, q)
		return err
	})
	return found, err
}

// IDs returns the ids of the records that match.
func (s *Store) IDs(table string, where Filter) ([]string, error) {
	// One row is several times faster than a row for each. No id has a slash.
	var joined sql.NullString
	err := s.read(table, Query{Where: where}, func(p *plan, from string) error {
		return s.readers.each(`SELECT group_concat(id, '/')`+from, p.args, func(rows *sql.Rows) error { return rows.Scan(&joined) })
	})
	if err != nil || !joined.Valid {
		return nil, err
	}
	return strings.Split(joined.String, "/"), nil
}
