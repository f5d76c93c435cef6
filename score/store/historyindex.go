package store

import (
	"database/sql"
	"hash/crc32"
	"slices"
	"sync"
)

// historyIndex finds a record's entries. As an SQL index it would cost every
// change a page, and trimming another; this one is brought up to date by readers.
type historyIndex struct {
	mu     sync.Mutex
	first  int64    // the entry that hashes begins with
	hashes []uint32 // of each entry's record id
}

// candidates returns, newest first, the entries that may be about a record.
func (ix *historyIndex) candidates(on *statements, k Key) (ids []int64, err error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	if err := ix.catchUp(on); err != nil {
		return nil, err
	}
	want := crc32.ChecksumIEEE([]byte(k.ID))
	for i, hash := range slices.Backward(ix.hashes) {
		if hash == want {
			ids = append(ids, ix.first+int64(i))
		}
	}
	return ids, nil
}

func (ix *historyIndex) catchUp(on *statements) error {
	var oldest int64
	err := on.each(`SELECT coalesce(min(id), 0) FROM history`, nil, func(rows *sql.Rows) error { return rows.Scan(&oldest) })
	if err != nil {
		return err
	}
	if trimmed := oldest - ix.first; trimmed > 0 {
		ix.first, ix.hashes = oldest, ix.hashes[min(trimmed, int64(len(ix.hashes))):]
	}
	next := func() int64 { return ix.first + int64(len(ix.hashes)) }
	var id int64
	var record sql.RawBytes
	return on.each(`SELECT id, record FROM history WHERE id >= ? ORDER BY id`, []any{next()}, func(rows *sql.Rows) error {
		if err := rows.Scan(&id, &record); err != nil {
			return err
		}
		ix.hashes = append(ix.hashes, make([]uint32, id-next())...) // those trimmed meanwhile
		ix.hashes = append(ix.hashes, crc32.ChecksumIEEE(record))
		return nil
	})
}

// entriesOf returns, newest first, up to limit of a record's entries that pass a WHERE clause.
func (s *Store) entriesOf(k Key, limit int, where string, args ...any) ([]Entry, error) {
	ids, err := s.byKey.candidates(s.readers, k)
	if err != nil {
		return nil, explain(s.path, err)
	}
	where += ` AND id IN (SELECT value FROM json_each(?)) AND record = ? AND tbl = ? AND scope = ?`
	var found []Entry
	for some := range slices.Chunk(ids, 256) {
		list, err := Encode(some)
		if err != nil {
			return nil, err
		}
		more, err := s.entries(where+newestFirst, append(args, string(list), k.ID, k.Table, k.Scope, limit-len(found))...)
		if found = append(found, more...); err != nil || len(found) == limit {
			return found, err
		}
	}
	return found, nil
}
