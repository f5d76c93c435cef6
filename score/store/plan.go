package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// plan is a Query in SQL, with the indexes that make it cheap.
type plan struct {
	table string
	where string
	args  []any
	order string
	lists []index // needed for a right answer
	index index   // needed only for speed; zero if there is none to want
}

func newPlan(table string, q Query) (*plan, error) {
	if err := CheckName("table", table); err != nil {
		return nil, err
	}
	if err := q.Where.Check(); err != nil {
		return nil, err
	}
	p := &plan{table: table, where: `tbl = '` + table + `'`}
	var columns []string
	for _, field := range slices.Sorted(maps.Keys(q.Where)) {
		if member, ok := q.Where[field].(Contains); ok {
			list := newIndex(table, field, "")
			p.lists = append(p.lists, list)
			p.where += ` AND seq IN (SELECT seq FROM members WHERE name = '` + list.name + `' AND value = ?)`
			p.args = append(p.args, string(member))
			continue
		}
		columns = append(columns, fieldSQL(field))
		p.oneOf(fieldSQL(field), choices(q.Where[field]))
	}

	var terms []string
	last := "seq"
	for _, term := range q.Order {
		field, descending := strings.CutPrefix(term, "-")
		direction := ""
		if descending {
			direction = " DESC"
		}
		if field == Created {
			last += direction
			break
		}
		if err := CheckName("field", field); err != nil {
			return nil, err
		}
		terms = append(terms, fieldSQL(field)+direction)
	}
	p.order = strings.Join(append(slices.Clone(terms), last), ", ")
	if len(terms) == 0 {
		last = "seq" // one index serves both directions
	}
	if len(p.lists) == 0 {
		// With id in it, the index lists a directory without reading a record.
		p.index = newIndex(table, "", strings.Join(slices.Concat(columns, terms, []string{last, "id"}), ", "))
	}
	return p, nil
}

func (p *plan) oneOf(column string, values []any) {
	marks := make([]string, len(values))
	for i, v := range values {
		if v == nil {
			marks[i] = `x''`
			continue
		}
		marks[i] = "?"
		p.args = append(p.args, sqlValue(v))
	}
	if len(marks) == 1 {
		p.where += ` AND ` + column + ` = ` + marks[0]
	} else {
		// SQLite drops an empty IN, and with it the use of the index it was told to use.
		p.where += ` AND ` + column + ` IN (` + strings.Join(append(marks, "NULL")[:max(len(marks), 1)], ", ") + `)`
	}
}

// from is the plan's FROM and WHERE clauses, given the indexes that exist.
func (p *plan) from(indexes map[string]index) string {
	how := ""
	if len(p.lists) > 0 {
		how = " NOT INDEXED" // go by seq, from the list's members
	} else if _, ok := indexes[p.index.name]; ok {
		how = " INDEXED BY " + p.index.name
	}
	return ` FROM records` + how + ` WHERE ` + p.where
}

// identity is the same for plans that select the same records.
func (p *plan) identity() string { return fmt.Sprintf("%s %#v", p.where, p.args) }

// index is made on demand: an SQL index on columns, or the members of a list field.
type index struct {
	name, table string
	listField   string
	columns     string
}

func newIndex(table, listField, columns string) index {
	sum := sha256.Sum256([]byte(table + "\x00" + listField + "\x00" + columns))
	return index{name: "ix_" + hex.EncodeToString(sum[:8]), table: table, listField: listField, columns: columns}
}
