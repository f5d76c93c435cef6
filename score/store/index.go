package store

import (
	"database/sql"
	"maps"
	"slices"
	"time"

	"ragtime/term/rescue"
)

// maxIndexes bounds what a write to one table can cost. Further shapes of query
// still work, by scanning.
const maxIndexes = 32

func (s *Store) loadIndexes() error {
	s.indexes = map[string]index{}
	return s.writer.each(`SELECT name, tbl, list_field, rule FROM indexes`, nil, func(rows *sql.Rows) error {
		var ix index
		err := rows.Scan(&ix.name, &ix.table, &ix.listField, &ix.rule)
		s.indexes[ix.name] = ix
		return err
	})
}

// wants reports whether the plan's index is missing, and may be built.
func (p *plan) wants(have map[string]index) bool {
	_, exists := have[p.index.name]
	return !exists && !full(have, p.table)
}

func full(indexes map[string]index, table string) bool {
	onTable := 0
	for _, ix := range indexes {
		if ix.table == table {
			onTable++
		}
	}
	return onTable >= maxIndexes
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
		p.index.rule = tx.Asker
		err = tx.build(p.index)
		tx.Indexing += time.Since(start)
	}
	return p, err
}

func (tx *Tx) build(ix index) error {
	if err := tx.exec(`INSERT INTO indexes VALUES (?, ?, ?, ?)`, ix.name, ix.table, ix.listField, ix.rule); err != nil {
		return err
	}
	tx.built = append(tx.built, ix)
	tx.indexes = maps.Clone(tx.indexes)
	tx.indexes[ix.name] = ix
	if ix.listField == "" {
		return tx.exec(`CREATE INDEX ` + ix.name + ` ON records (` + ix.columns + `) WHERE tbl = '` + ix.table + `'`)
	}
	return tx.exec(`INSERT OR IGNORE INTO members
		SELECT ?1, item.value, seq FROM records, json_each(data, ?3) AS item
		WHERE tbl = ?2 AND json_type(data, ?3) = 'array' AND item.type = 'text'`,
		ix.name, ix.table, `$."`+ix.listField+`"`)
}

// DropIndexes removes the indexes of the rules that are not among these. A table
// that has reached its limit loses those of all rules, which may have been edited
// since. An index that is still needed comes back at its next use.
func (s *Store) DropIndexes(keepRules []string) error {
	return s.Write(func(tx *Tx) error {
		kept := maps.Clone(s.indexes)
		for name, ix := range s.indexes {
			if ix.rule == "" || slices.Contains(keepRules, ix.rule) && !full(s.indexes, ix.table) {
				continue
			}
			delete(kept, name)
			_ = tx.exec(`DELETE FROM indexes WHERE name = ?`, name) // an error stays with the transaction
			_ = tx.exec(`DELETE FROM members WHERE name = ?`, name)
			_ = tx.exec(`DROP INDEX IF EXISTS ` + name)
		}
		tx.dropped, tx.indexes = len(kept) < len(s.indexes), kept
		return tx.err
	})
}

// indexLists keeps the members table true as a row goes from one version to another.
func (tx *Tx) indexLists(table string, from, to *Record) error {
	for _, ix := range tx.indexes {
		if ix.table != table || ix.listField == "" {
			continue
		}
		was, now := listed(from, ix.listField), listed(to, ix.listField)
		for m := range was {
			if !now[m] {
				_ = tx.exec(`DELETE FROM members WHERE name = ? AND value = ? AND seq = ?`, ix.name, m.value, m.seq)
			}
		}
		for m := range now {
			if !was[m] {
				_ = tx.exec(`INSERT OR IGNORE INTO members VALUES (?, ?, ?)`, ix.name, m.value, m.seq)
			}
		}
	}
	return tx.err
}

// member is a row of the members table.
type member struct {
	value string
	seq   int64
}

func listed(r *Record, field string) map[member]bool {
	rows := map[member]bool{}
	for _, value := range members(r.Body()[field]) {
		rows[member{value, r.Seq}] = true
	}
	return rows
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
	s.jobs.Go(rescue.Func("building an index", func() {
		_ = s.Write(work)
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.preparing, what)
	}))
}
