package score

import (
	"maps"
	"time"

	"ragtime/score/store"
)

// Tx is the transaction that an event's rules run in.
//
// In a keyed table, a Key with no Scope means the scope that the data given
// names, else that of the event's record, else the only record with that id.
type Tx struct {
	Steps    uint64    // for the handler: the steps used so far by all events of the transaction
	Deadline time.Time // when the rules must have finished

	s    *Score
	tree *tree
	db   *store.Tx

	frame
	queued  map[Key]*Event // the record-change to come for each record, in any frame
	why     map[Key]*provenance
	receipt string // to be stored if a record changes
	asked   *Event // the first file event that an actor asked for
}

// A frame is an event and the record-changes that follow from it. Each Move has its own.
type frame struct {
	Rule string // set by the handler: the rule now running, for history and effects

	event     *Event
	acted     bool         // a rule has written or added an effect for the event
	apply     func() error // what the event means with no script
	queue     []*Event     // record-change events to come
	postponed []*Event     // those for the outer frame's queue
	outer     *frame
}

func (tx *Tx) scoped(k Key, data Object) (Key, error) {
	field := tx.s.store.KeyField(k.Table)
	switch {
	case field == "":
		k.Scope = ""
	case k.Scope != "":
	case data.Text(field) != "":
		k.Scope = data.Text(field)
	case tx.event.Key.Table == k.Table:
		k.Scope = tx.event.Key.Scope
	default:
		named, err := tx.db.Named(k.Table, k.ID)
		if len(named) > 1 {
			return k, Errorf(Invalid, "%d records of %s have the id %q: say which %s", len(named), k.Table, k.ID, field)
		}
		if len(named) == 1 {
			k = named[0].Key
		}
		return k, err
	}
	return k, nil
}

// Get returns a record, or nil if it does not exist.
func (tx *Tx) Get(k Key) (*Record, error) {
	k, err := tx.scoped(k, nil)
	if err != nil {
		return nil, err
	}
	return tx.db.Get(k)
}

// Query returns a table's records.
func (tx *Tx) Query(table string, q Query) ([]*Record, error) {
	defer tx.allowIndexing(tx.db.Indexing)
	tx.db.Asker = tx.Rule
	return tx.db.Query(table, q)
}

// Count counts a table's records, at a cost that does not grow with the table.
func (tx *Tx) Count(table string, where Filter) (int, error) {
	defer tx.allowIndexing(tx.db.Indexing)
	tx.db.Asker = tx.Rule
	return tx.db.Count(table, where)
}

// allowIndexing does not hold the building of an index against the rule that first needs it.
func (tx *Tx) allowIndexing(before time.Duration) {
	tx.Deadline = tx.Deadline.Add(tx.db.Indexing - before)
}

// Upsert stores a record, replacing its whole body.
func (tx *Tx) Upsert(k Key, data Object) (*Record, error) {
	k, err := tx.scoped(k, data)
	if err != nil {
		return nil, err
	}
	if field := tx.s.store.KeyField(k.Table); k.Scope != "" && data.Text(field) != k.Scope {
		data = merge(data, Object{field: k.Scope})
	}
	before, err := tx.db.Get(k)
	if err != nil {
		return nil, err
	}
	after, err := tx.db.Put(k, data, tx.author(k, before))
	if err == nil {
		tx.wrote(k, before, after)
	}
	return after, err
}

// Update merges fields into a record; nil removes one. A missing record is NotFound.
func (tx *Tx) Update(k Key, fields Object) (*Record, error) {
	r, err := tx.Get(k)
	if r == nil && k.Scope == "" {
		if k, err = tx.scoped(k, fields); err == nil {
			r, err = tx.db.Get(k)
		}
	}
	if err != nil {
		return nil, err
	}
	if r == nil {
		return nil, Errorf(NotFound, "%s has no record %q to update", k.Table, k.ID)
	}
	data, to := merge(r.Data, fields), r.Key
	if field := tx.s.store.KeyField(k.Table); field != "" && data.Text(field) != "" {
		to.Scope = data.Text(field)
	}
	if to != r.Key {
		if taken, err := tx.db.Get(to); err != nil {
			return nil, err
		} else if taken != nil {
			return nil, Errorf(Exists, "%s already has a record %q in %s", to.Scope, to.ID, to.Table)
		}
		if err := tx.Delete(r.Key); err != nil {
			return nil, err
		}
	}
	return tx.Upsert(to, data)
}

func merge(data, fields Object) Object {
	merged := make(Object, len(data)+len(fields))
	maps.Copy(merged, data)
	for field, v := range fields {
		if merged[field] = v; v == nil {
			delete(merged, field)
		}
	}
	return merged
}

// Delete removes a record, if it exists.
func (tx *Tx) Delete(k Key) error {
	r, err := tx.Get(k)
	if r == nil {
		return err
	}
	tx.wrote(r.Key, r, nil)
	return tx.db.Delete(r.Key)
}

// Apply does what the current file event means with no script: store, move or
// delete, with the directory's filter setting the fields. For any other event it
// does nothing.
func (tx *Tx) Apply() error {
	if tx.apply == nil {
		return nil
	}
	return tx.apply()
}

// PathOf returns where a record shows, or "".
func (tx *Tx) PathOf(r *Record) string { return tx.tree.pathOf(r) }
