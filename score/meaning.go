package score

import (
	"encoding/json"
	"errors"
	"maps"

	"ragtime/score/store"
)

// This file says what writing, moving and deleting a record mean. Each checks
// its source inside the transaction, which is why a race has one winner.

// write saves a body under a record's name. With exclusive, the id must be free.
func (tx *Tx) write(a Actor, at location, b body, exclusive bool) error {
	k, old, err := tx.s.find(tx.db, at)
	if err != nil {
		return err
	}
	if old != nil && exclusive {
		return tx.clash(at, old)
	}
	if err := tx.checkFresh(a, k, old, b); err != nil {
		return err
	}
	var objection error
	if version, ok := b.version(); old != nil && !at.shows(old) && old.Actor != a.Name && (!ok || version != old.Version) {
		objection = tx.clash(at, old)
	}
	return tx.fileEvent(writeEvent(a, at.path, k, old, b), OpWrite, objection, tx.storeAt(at, k, b.fields))
}

func writeEvent(a Actor, path string, k Key, old *Record, b body) *Event {
	return &Event{Type: EventWrite, Actor: a, Path: path, Data: b.json, Key: k, Before: old}
}

func (tx *Tx) clash(at location, old *Record) error {
	where := tx.PathOf(old)
	if where == "" {
		where = "a record of " + old.Table + " that no directory shows"
	}
	if where == at.path {
		return Errorf(Exists, "%s exists already: choose another name", where)
	}
	return Errorf(Exists, "the name %s is taken by %s: move that one, or choose another name", at.leaf, where)
}

// checkFresh refuses a body that was read before someone else's change.
func (tx *Tx) checkFresh(a Actor, k Key, old *Record, b body) error {
	version, ok := b.version()
	if !ok {
		return nil
	}
	if old != nil {
		return tx.checkVersion(a, old, version)
	}
	if b.fields.Text(store.FieldID) != k.ID {
		return nil // a copy of another record
	}
	last, err := tx.s.store.LastChange(k)
	if last != nil && last.After == nil && last.Writer != a.writer() {
		return Errorf(Stale, "%s deleted %s after this copy was read: rt undo %d puts it back, or save without updated_at to make it anew",
			last.Actor, last.Path, last.ID)
	}
	return err
}

func (tx *Tx) checkVersion(a Actor, old *Record, version int64) error {
	if version >= old.Version || old.Writer == a.writer() && version >= old.Since {
		return nil
	}
	name := tx.PathOf(old)
	if name == "" {
		name = old.ID
	}
	return Errorf(Stale, "%s has changed since this copy was read (its updated_at is %d, not %d): read it again and redo the edit",
		name, old.Version, version)
}

func (b body) version() (int64, bool) {
	number, _ := b.fields[store.FieldVersion].(json.Number)
	version, err := number.Float64() // some tools write it back as 1.7e12
	return int64(version), err == nil
}

// storeAt returns the action that stores fields so that they show at a location.
func (tx *Tx) storeAt(at location, k Key, fields Object) func() error {
	return func() error {
		data := maps.Clone(fields)
		at.filter().Impose(data)
		_, err := tx.Upsert(k, data)
		return err
	}
}

// move takes a record to another directory on its table.
func (tx *Tx) move(a Actor, r *Record, from, to location) error {
	e := &Event{Type: EventMove, Actor: a, Path: to.path, From: from.path, Key: r.Key, Before: r}
	return tx.fileEvent(e, OpMove, tx.s.checkWritable(to), tx.moveTo(to, r.Key))
}

func (tx *Tx) moveTo(to location, k Key) func() error {
	return func() error {
		r, err := tx.db.Get(k) // as earlier rules have left it
		if r == nil {
			return err
		}
		return tx.storeAt(to, k, r.Data)()
	}
}

func (tx *Tx) remove(a Actor, r *Record, at location) error {
	e := &Event{Type: EventDelete, Actor: a, Path: at.path, Key: r.Key, Before: r}
	return tx.fileEvent(e, OpDelete, nil, func() error { return tx.Delete(r.Key) })
}

// rename moves a record, or gives it another key by a write and a delete.
func (tx *Tx) rename(a Actor, from, to location, noReplace bool) error {
	r, err := tx.s.existing(tx.db, from)
	if err != nil {
		return err
	}
	k, old, err := tx.s.find(tx.db, to)
	switch {
	case err != nil:
		return err
	case noReplace && to.shows(old):
		return errNoReplace
	case from.path == to.path:
		return nil
	case k == r.Key:
		return tx.move(a, r, from, to)
	}
	if err := tx.s.checkWritable(to); err != nil {
		return err
	}
	if old != nil {
		if !to.shows(old) {
			return tx.clash(to, old)
		}
		if err := tx.checkVersion(a, old, r.Version); err != nil {
			return err
		}
	}
	b, err := bodyOf(merge(r.Data, Object{store.FieldID: k.ID}))
	if err != nil {
		return err
	}
	e := writeEvent(a, to.path, k, old, b)
	e.From = from.path
	if err := tx.fileEvent(e, OpWrite, nil, tx.storeAt(to, k, b.fields)); err != nil {
		return err
	}
	return tx.remove(a, r, from)
}

// errNoReplace is an answer, not a refusal: mv asks this way before it replaces.
var errNoReplace error = &Error{Code: Exists, Reason: "the destination exists"}

// fileEvent runs the rules for a file operation. The Score's own objection, if
// it has one, stands unless a rule approves.
func (tx *Tx) fileEvent(e *Event, op string, objection error, apply func() error) error {
	response, err := tx.raiseFor(e, op, apply)
	switch {
	case objection != nil && err != nil && CodeOf(err) == Rejected:
		return &Error{Code: CodeOf(objection), Reason: objection.Error() + " (" + err.Error() + ")", Rule: ruleOf(err)}
	case objection != nil && (err != nil || response.Decision != Approve):
		return objection
	case err != nil:
		return err
	case !tx.acted:
		return Errorf(Rejected, "no rule handles %s for %s, so nothing was done: see rt rules list", e.Type, e.Path)
	}
	return nil
}

// raiseFor raises an event that an actor asked for by name.
func (tx *Tx) raiseFor(e *Event, op string, apply func() error) (Response, error) {
	tx.event, tx.apply = e, apply
	defer func() { tx.apply = nil }()
	why := tx.provenance(e.Key, op)
	why.op, why.asked = op, true
	response, err := tx.raise(e)
	if err == nil && response.Decision == Deny {
		err = Errorf(Rejected, "a rule denied it: %s", response.Reason)
	}
	return response, err
}

func ruleOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Rule
	}
	return ""
}
