package store

import (
	"cmp"
	"slices"
	"time"
)

// Tx is the one write transaction in progress. Records that it writes reach
// SQLite only when a query or the commit needs them there, and one that writes
// nothing never touches the disk.
type Tx struct {
	Time     time.Time
	Indexing time.Duration // spent building indexes
	Asker    string        // the rule whose query comes next, which then owns any index built for it

	s     *Store
	begun bool
	err   error // SQLite may have rolled back by itself, so nothing more may run

	changes []*Change
	byKey   map[Key]*Change
	unsaved map[string][]*Change // by table
	written int                  // bytes, to bound the transaction

	// What queries have found, since a rule often goes on to update it.
	found      map[Key]*Record
	foundBytes int

	// The transaction's own copies of the Store's fields of these names.
	counters  sequences
	keyFields map[string]string
	indexes   map[string]index

	built   []index
	dropped bool // some indexes
	rekeyed bool
	added   effectSet
	settled effectSet

	trying int      // how many calls of Try are under way
	undo   []func() // what takes back each step since the outermost began
}

// Try runs f, and if that fails takes back what it did and no more.
func (tx *Tx) Try(f func() error) error {
	mark := len(tx.undo)
	tx.trying++
	err := f()
	if err != nil {
		for _, undo := range slices.Backward(tx.undo[mark:]) {
			undo()
		}
	}
	if tx.trying--; err != nil || tx.trying == 0 {
		tx.undo = tx.undo[:mark]
	}
	return err
}

// OnFailure has undo called if a Try that is under way fails.
func (tx *Tx) OnFailure(undo func()) {
	if tx.trying > 0 {
		tx.undo = append(tx.undo, undo)
	}
}

// Write runs f in a transaction, and commits durably unless f fails or panics.
func (s *Store) Write(f func(*Tx) error) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	s.mu.RLock()
	closed := s.closed
	s.mu.RUnlock()
	if closed {
		return ErrClosed
	}
	tx := &Tx{Time: time.Now(), s: s, counters: s.counters, keyFields: s.keyFields, indexes: s.indexes}
	defer func() {
		if tx.begun {
			_ = s.writer.exec(`ROLLBACK`) // fails if SQLite has done it already
			if tx.err == nil {
				s.rebuild(tx.built)
			}
		}
	}()
	if err := f(tx); err != nil {
		return err
	}
	return tx.commit()
}

func (tx *Tx) exec(query string, args ...any) error {
	if tx.err != nil {
		return tx.err
	}
	var err error
	if !tx.begun {
		tx.begun = true
		err = tx.s.writer.exec(`BEGIN IMMEDIATE`)
	}
	if err == nil {
		err = tx.s.writer.exec(query, args...)
	}
	tx.err = explain(tx.s.path, err)
	return tx.err
}

func (tx *Tx) commit() error {
	for table := range tx.unsaved {
		if err := tx.flush(table); err != nil {
			return err
		}
	}
	if err := tx.saveEffects(); err != nil || !tx.begun {
		return err
	}
	if tx.err = cmp.Or(tx.err, tx.s.checkFiles()); tx.err != nil {
		return tx.err
	}
	if tx.dropped {
		tx.s.querying.Lock()
		defer tx.s.querying.Unlock()
	}
	if err := tx.exec(`COMMIT`); err != nil {
		return err
	}
	tx.begun = false

	s := tx.s
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counters, s.keyFields, s.indexes = tx.counters, tx.keyFields, tx.indexes
	tx.publishEffects()
	s.hot.commits++
	if tx.rekeyed {
		s.hot.clear()
	}
	for _, c := range tx.changes {
		s.hot.put(c.Key, c.After)
	}
	for _, t := range s.tallies {
		t.n += t.shift(tx.changes)
	}
	return nil
}
