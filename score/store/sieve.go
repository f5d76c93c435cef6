package store

import (
	"database/sql"
	"hash/crc32"
)

// sieve knows of most strings that no indexed list has them. Every new or
// deleted task asks who needs it, and the usual answer then takes no SQL.
// Nothing is ever taken out, so a rollback needs no care.
type sieve [1 << 17]byte

func (s *sieve) bit(member string) (at *byte, mask byte) {
	hash := crc32.ChecksumIEEE([]byte(member))
	return &s[hash/8%uint32(len(s))], 1 << (hash % 8)
}

func (s *sieve) add(member string) {
	at, mask := s.bit(member)
	*at |= mask
}

func (s *sieve) mayHave(member string) bool {
	at, mask := s.bit(member)
	return *at&mask != 0
}

func (s *Store) loadSieve() error {
	return s.writer.each(`SELECT DISTINCT name, value FROM members`, nil, func(rows *sql.Rows) error {
		var name, member string
		err := rows.Scan(&name, &member)
		s.listed.add(member)
		return err
	})
}

// findsNothing reports whether a plan asks for a member that is in no list.
func (tx *Tx) findsNothing(p *plan) bool {
	if p.index.listField == "" {
		return false
	}
	_, indexed := tx.indexes[p.index.name]
	return indexed && !tx.s.listed.mayHave(p.member)
}
