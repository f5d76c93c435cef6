package score

import (
	"cmp"
	"errors"
	"maps"

	"ragtime/score/store"
)

// This file says what writing, moving and deleting a record mean. Each checks
// its source inside the transaction, which is why a race has one winner.

// saving is a body on its way to a record's name.
type saving struct {
	at        location
	body      body
	exclusive bool    // the id must be free
	replaces  *Record // what the same program has just deleted there
	from      string  // the record that is being renamed, if one is
}

func (tx *Tx) write(a Actor, w saving) error {
	k, old, err := tx.s.find(tx.db, w.at)
	switch {
	case err != nil:
		return err
	case old == nil:
		err = store.CheckID(k.ID)
	case w.exclusive && w.at.shows(old):
		return Errorf(Exists, "%s exists already: choose another name", w.at.path)
	case w.exclusive, w.from != "" && !w.at.shows(old):
		return tx.clash(w.at, old)
	}
	if err == nil {
		err = tx.checkFresh(a, k, cmp.Or(old, w.replaces), w.body)
	}
	if err == nil && w.from == "" {
		err = checkEdit(w.at, old, w.body)
	}
	if err != nil {
		return err
	}
	b, err := w.body.spacedAs(old, w.at.ns.layout().Text)
	if err != nil {
		return err
	}
	var objection error
	if old != nil && old.ActorID != a.id() && !b.readFrom(old) {
		objection = tx.clash(w.at, old)
	}
	if w.from != "" {
		if b, err = bodyOf(merge(b.fields, Object{store.FieldID: k.ID})); err != nil {
			return err
		}
	}
	e := &Event{Type: EventWrite, Actor: a, Path: w.at.recordPath(), From: w.from, Data: b.json, Key: k, Before: old}
	return tx.fileEvent(e, OpWrite, objection, tx.storeAt(w.at, k, b.fields))
}

// checkEdit refuses an edit to a field that the directory would at once set back.
func checkEdit(at location, old *Record, b body) error {
	if version, _ := b.version(); !at.shows(old) || version != old.Version || !b.readFrom(old) {
		return nil
	}
	for field, want := range at.filter() {
		if _, set := b.fields[field]; set && !(Filter{field: want}).Matches(b.fields) {
			return Errorf(Invalid, "%s/ sets the field %s, so an edit cannot: leave it as it was, and move the file", at.parent().path, field)
		}
	}
	return nil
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
	e := &Event{Type: EventMove, Actor: a, Path: to.recordPath(), From: from.recordPath(), Key: r.Key, Before: r}
	return tx.fileEvent(e, OpMove, tx.s.checkWritable(to), tx.moveTo(to, r.Key, nil))
}

// moveTo returns the action that has a record show at a location, with these fields merged into it.
func (tx *Tx) moveTo(to location, k Key, fields Object) func() error {
	return func() error {
		r, err := tx.db.Get(k) // as earlier rules have left it
		if r == nil {
			return err
		}
		return tx.storeAt(to, k, merge(r.Data, fields))()
	}
}

func (tx *Tx) remove(a Actor, r *Record, at location) error {
	e := &Event{Type: EventDelete, Actor: a, Path: at.recordPath(), Key: r.Key, Before: r}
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
	case from.recordPath() == to.recordPath():
		return nil
	case k == r.Key:
		return tx.move(a, r, from, to)
	}
	if err := tx.s.checkWritable(to); err != nil {
		return err
	}
	if err := tx.write(a, saving{at: to, body: body{fields: r.Data}, from: from.recordPath()}); err != nil {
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
	case err != nil && e.Type == EventWrite && e.Path == tx.PathOf(e.Before):
		return err // of an overwrite, a rule knows the better reason
	case objection != nil && err != nil && CodeOf(err) == Rejected:
		return &Error{Code: CodeOf(objection), Reason: objection.Error() + " (" + err.Error() + ")", Rule: ruleOf(err)}
	case objection != nil && (err != nil || response.Decision != Approve):
		return objection
	case err != nil:
		return err
	case !tx.acted:
		return unhandled(e)
	}
	return nil
}

func unhandled(e *Event) error {
	return Errorf(Rejected, "no rule handles %s for %s, so nothing was done: see rt rules list", e.Type, e.Path)
}

// raiseFor raises an event that an actor asked for by name.
func (tx *Tx) raiseFor(e *Event, op string, apply func() error) (Response, error) {
	tx.event, tx.apply, tx.asked = e, apply, cmp.Or(tx.asked, e)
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
