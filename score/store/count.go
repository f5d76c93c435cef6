package store

import (
	"database/sql"
	"maps"
)

// SQLite counts by walking, so a large count is taken once and then kept up to
// date by each commit.
const (
	largeCount = 64
	maxTallies = 512
)

type tally struct {
	table string
	where Filter
	n     int
}

// shift is what changes do to the tally.
func (t *tally) shift(changes []*Change) (n int) {
	for _, c := range changes {
		if c.Key.Table != t.table {
			continue
		}
		if c.Before != nil && t.where.Matches(c.Before.Data) {
			n--
		}
		if c.After != nil && t.where.Matches(c.After.Data) {
			n++
		}
	}
	return n
}

func (s *Store) tallied(p *plan) (t tally, ok bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if kept := s.tallies[p.identity()]; kept != nil {
		return *kept, true
	}
	return t, false
}

func (p *plan) count(on *statements, from string) (n int, err error) {
	err = on.each(`SELECT count(*)`+from, p.args, func(rows *sql.Rows) error { return rows.Scan(&n) })
	return n, err
}

// Count counts committed records.
func (s *Store) Count(table string, where Filter) (n int, err error) {
	err = s.read(table, Query{Where: where}, func(p *plan, from string) error {
		if t, ok := s.tallied(p); ok {
			n = t.n
			return nil
		}
		if n, err = p.count(s.readers, from); n >= largeCount {
			where = maps.Clone(where)
			s.later(p.identity(), func(tx *Tx) error {
				_, err := tx.Count(table, where)
				return err
			})
		}
		return err
	})
	return n, err
}

// Count counts records as the transaction has left them.
func (tx *Tx) Count(table string, where Filter) (int, error) {
	p, err := tx.plan(table, Query{Where: where})
	if err != nil {
		return 0, err
	}
	if t, ok := tx.s.tallied(p); ok {
		return t.n + t.shift(tx.changes), nil
	}
	n, err := p.count(tx.s.writer, p.from(tx.indexes))
	if n >= largeCount {
		t := &tally{table: table, where: maps.Clone(where)}
		t.n = n - t.shift(tx.changes)
		tx.s.mu.Lock()
		if len(tx.s.tallies) >= maxTallies {
			clear(tx.s.tallies)
		}
		tx.s.tallies[p.identity()] = t
		tx.s.mu.Unlock()
	}
	return n, explain(tx.s.path, err)
}
