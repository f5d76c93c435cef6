package store

import "database/sql"

// Requery is Query for a caller that still has an earlier answer. It reads and
// decodes only the records that are not among those, or have changed.
func (s *Store) Requery(table string, q Query, known []*Record) ([]*Record, error) {
	if len(known) == 0 {
		return s.Query(table, q)
	}
	if q.Limit <= 0 {
		q.Limit = -1
	}
	var heads []Record
	err := s.read(table, q, func(p *plan, from string) error {
		query := `SELECT scope, id, seq, version` + from + ` ORDER BY ` + p.order + ` LIMIT +? OFFSET +?`
		return s.readers.each(query, append(p.args, q.Limit, q.Offset), func(rows *sql.Rows) error {
			head := Record{Key: Key{Table: table}}
			err := rows.Scan(&head.Scope, &head.ID, &head.Seq, &head.Version)
			heads = append(heads, head)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	byKey := make(map[Key]*Record, len(known))
	for _, r := range known {
		byKey[r.Key] = r
	}
	var found []*Record
	for _, head := range heads {
		r := byKey[head.Key]
		if r == nil || r.Seq != head.Seq || r.Version != head.Version {
			if r, err = s.Get(head.Key); err != nil {
				return nil, err
			}
		}
		if r != nil && q.Where.Matches(r.Data) { // a commit may have come in between
			found = append(found, r)
		}
	}
	return found, nil
}
