package score

// Requery is Query, but reuses those of the known records that have not changed.
func (s *Score) Requery(table string, q Query, known []*Record) ([]*Record, error) {
	return s.store.Requery(table, q, known)
}
