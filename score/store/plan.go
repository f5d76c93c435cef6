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
	index index

	listTest string // the part of where that the index answers, if it is of a list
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
			p.contains(field, member)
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
	if p.index.listField == "" {
		// With id in it, the index lists a directory without reading a record.
		p.index = newIndex(table, "", strings.Join(slices.Concat(columns, terms, []string{last, "id"}), ", "))
	}
	return p, nil
}

// contains tests a list field. The first such test is answered from members.
func (p *plan) contains(field string, member Contains) {
	path := `'$."` + field + `"'`
	test := ` AND json_type(data, ` + path + `) = 'array' AND EXISTS (SELECT 1 FROM json_each(data, ` + path + `) WHERE type = 'text' AND value = ?)`
	if p.index.listField == "" {
		p.index, p.listTest = newIndex(p.table, field, ""), test
	}
	p.where += test
	p.args = append(p.args, string(member))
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
	switch _, exists := indexes[p.index.name]; {
	case !exists:
		return ` FROM records WHERE ` + p.where
	case p.index.listField == "":
		return ` FROM records INDEXED BY ` + p.index.name + ` WHERE ` + p.where
	}
	member := ` AND name = '` + p.index.name + `' AND value = ?`
	return ` FROM members CROSS JOIN records USING (seq) WHERE ` + strings.Replace(p.where, p.listTest, member, 1)
}

// identity is the same for plans that select the same records.
func (p *plan) identity() string { return fmt.Sprintf("%s %#v", p.where, p.args) }

// index is made on demand: an SQL index on columns, or the members of a list field.
type index struct {
	name, table string
	listField   string
	columns     string
	rule        string // that it was built for; "" for the server
}

func newIndex(table, listField, columns string) index {
	sum := sha256.Sum256([]byte(table + "\x00" + listField + "\x00" + columns))
	return index{name: "ix_" + hex.EncodeToString(sum[:8]), table: table, listField: listField, columns: columns}
}
