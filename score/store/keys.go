package store

import (
	"database/sql"
	"maps"
)

func (s *Store) loadKeyFields() error {
	s.keyFields = map[string]string{}
	return s.writer.each(`SELECT tbl, field FROM key_fields`, nil, func(rows *sql.Rows) error {
		var table, field string
		err := rows.Scan(&table, &field)
		s.keyFields[table] = field
		return err
	})
}

// KeyField returns the field that scopes a table's ids, or "".
func (s *Store) KeyField(table string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.keyFields[table]
}

// SetKeyField keys a table by (field, id), or with no field by id alone. If two
// of its records would then have one key, the table stays as it is. Call it
// before the transaction writes any record.
func (tx *Tx) SetKeyField(table, field string) error {
	if tx.keyFields[table] == field {
		return nil
	}
	scope := `''`
	if field != "" {
		if err := CheckName("field", field); err != nil {
			return err
		}
		scope = `iif(json_type(data, '$."` + field + `"') = 'text', ` + fieldSQL(field) + `, '')`
	}
	clash := false
	err := tx.s.writer.each(`SELECT 1 FROM records WHERE tbl = ? GROUP BY id, `+scope+` HAVING count(*) > 1 LIMIT 1`,
		[]any{table}, func(*sql.Rows) error { clash = true; return nil })
	if err != nil || clash {
		return explain(tx.s.path, err)
	}
	// Two passes, since uniqueness is checked row by row. No scope has a slash.
	for _, to := range []string{`'/' || seq`, scope} {
		if err := tx.exec(`UPDATE records SET scope = `+to+` WHERE tbl = ?`, table); err != nil {
			return err
		}
	}
	tx.keyFields = maps.Clone(tx.keyFields)
	tx.keyFields[table] = field
	tx.rekeyed = true
	return tx.exec(`INSERT OR REPLACE INTO key_fields VALUES (?, ?)`, table, field)
}
