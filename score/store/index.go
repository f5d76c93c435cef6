package store

import (
	"database/sql"
	"maps"
	"slices"
	"time"
)

// maxIndexes bounds what a write to one table can cost. Further shapes of query
// still work, by scanning.
const maxIndexes = 32

func (s *Store) loadIndexes() error {
	s.indexes = map[string]index{}
	return s.writer.each(`SELECT name, tbl, list_field FROM indexes`, nil, func(rows *sql.Rows) error {
		var ix index
		err := rows.Scan(&ix.name, &ix.table, &ix.listField)
		s.indexes[ix.name] = ix
		return err
	})
}

// wants reports whether the plan's index is missing, and may be built.
func (p *plan) wants(have map[string]index) bool {
	if _, exists := have[p.index.name]; exists {
		return false
	}
	onTable := 0
	for _, ix := range have {
		if ix.table == p.table {
			onTable++
		}
	}
	return onTable < maxIndexes
}

// plan makes SQL see all that the transaction has written, through an index.
func (tx *Tx) plan(table string, q Query) (*plan, error) {
	p, err := newPlan(table, q)
	if err != nil {
		return nil, err
	}
	if err := tx.flush(table); err != nil {
		return nil, err
	}
	if p.wants(tx.indexes) {
		start := time.Now()
		err = tx.build(p.index)
		tx.Indexing += time.Since(start)
	}
	return p, err
}

func (tx *Tx) build(ix index) error {
	if err := tx.exec(`INSERT INTO indexes VALUES (?, ?, ?)`, ix.name, ix.table, ix.listField); err != nil {
		return err
	}
	tx.built = append(tx.built, ix)
	tx.indexes = maps.Clone(tx.indexes)
	tx.indexes[ix.name] = ix
	if ix.listField == "" {
		return tx.exec(`CREATE INDEX ` + ix.name + ` ON records (` + ix.columns + `) WHERE tbl = '` + ix.table + `'`)
	}
	err := tx.exec(`INSERT OR IGNORE INTO members
		SELECT ?1, item.value, seq FROM records, json_each(data, ?3) AS item
		WHERE tbl = ?2 AND json_type(data, ?3) = 'array' AND item.type = 'text'`,
		ix.name, ix.table, `$."`+ix.listField+`"`)
	if err != nil {
		return err
	}
	tx.err = explain(tx.s.path, tx.s.loadSieve()) // an index must not be committed without its members in the sieve
	return tx.err
}

// indexLists keeps the members table true as a row goes from one version to another.
func (tx *Tx) indexLists(table string, from, to *Record) error {
	for _, ix := range tx.indexes {
		if ix.table != table || ix.listField == "" {
			continue
		}
		was, now := members(from.Body()[ix.listField]), members(to.Body()[ix.listField])
		if slices.Equal(was, now) && (len(was) == 0 || from.Seq == to.Seq) {
			continue
		}
		for _, value := range was {
			if err := tx.exec(`DELETE FROM members WHERE name = ? AND value = ? AND seq = ?`, ix.name, value, from.Seq); err != nil {
				return err
			}
		}
		for _, value := range now {
			tx.s.listed.add(value)
			if err := tx.exec(`INSERT OR IGNORE INTO members VALUES (?, ?, ?)`, ix.name, value, to.Seq); err != nil {
				return err
			}
		}
	}
	return nil
}

// rebuild makes again the indexes that a rollback has taken. Building one may
// be what made a rule run out of time, and must not do so on every try.
func (s *Store) rebuild(lost []index) {
	for _, ix := range lost {
		s.later(ix.name, func(tx *Tx) error {
			if _, exists := tx.indexes[ix.name]; exists {
				return nil
			}
			return tx.build(ix)
		})
	}
}

// later runs work in a transaction of its own, unless the same is waiting. It
// lets a reader ask for an index without waiting for the writer, who may be its
// own caller. A failure costs only speed.
func (s *Store) later(what string, work func(*Tx) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.preparing[what] {
		return
	}
	s.preparing[what] = true
	s.jobs.Go(func() {
		_ = s.Write(work)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.preparing, what)
	})
}
