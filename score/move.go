package score

import (
	"cmp"
	"errors"
	"slices"
)

// Move is a move that a rule asks for on an actor's behalf.
type Move struct {
	From, To string // To may be a directory
	Actor    Actor  // whom the rules see as moving it
	By       string // whom history credits, if not Actor
	Fields   Object // merged into the record as it moves
}

// Move raises the file event for a move, and then the record-changes that follow. If any rule
// refuses, all of that is undone and the transaction goes on. The directory need not be writable.
func (tx *Tx) Move(m Move) (refusal *Error, err error) {
	outer := tx.frame
	tx.frame = frame{outer: &outer}
	err = tx.db.Try(func() error {
		if err := tx.moveFor(m, outer.event); err != nil {
			return err
		}
		return tx.cascade()
	})
	postponed := tx.postponed
	tx.frame = outer
	if err == nil {
		tx.acted, tx.queue = true, append(tx.queue, postponed...)
	} else if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code != NoSpace {
		return refusal, nil
	}
	return nil, err
}

func (tx *Tx) moveFor(m Move, cause *Event) error {
	from, to, err := tx.s.endsOf(m)
	if err != nil {
		return err
	}
	r, err := tx.s.existing(tx.db, from)
	if err != nil {
		return err
	}
	e := &Event{Type: EventMove, Actor: m.Actor, By: m.By, Path: to.recordPath(), From: from.recordPath(), Key: r.Key, Before: r, above: cause.level() + 1}
	if e.level() > maxCascade {
		return Errorf(Failed, "moves caused moves more than %d levels deep, at %s", maxCascade, from.path)
	}
	if m.Fields != nil {
		b, err := bodyOf(m.Fields)
		if err != nil {
			return err
		}
		e.Data = b.json
	}
	tx.credit(r, e.credited(), cause.level() == 0 && e.credited().Name == cause.Actor.Name)
	tx.apply = tx.moveTo(to, r.Key, m.Fields)
	_, err = tx.raise(e)
	if tx.apply = nil; err == nil && !tx.acted {
		return unhandled(e)
	}
	return err
}

func (s *Score) endsOf(m Move) (from, to location, err error) {
	if from, err = s.locate(m.From); err != nil {
		return from, to, err
	}
	if to, err = s.locate(m.To); err == nil && to.isDir() {
		to, err = s.locate(to.path + "/" + from.leaf)
	}
	switch {
	case err != nil:
	case !from.isRecord():
		err = Errorf(Invalid, "%s is not a record", from.path)
	case !to.isRecord():
		err = Errorf(NotFound, "%s is not in a directory of records; %s", to.path, s.describe(to.parent()))
	case from.ns.Table != to.ns.Table || from.id() != to.id() || from.scope != to.scope && from.scope != "" && to.scope != "":
		err = Errorf(Invalid, "%s cannot become %s: a rule's move keeps the table, the key and the id", from.path, to.path)
	}
	return from, to, err
}

// credit makes a move the reason for what happens to a record from now on. What someone else has
// already done to it in this transaction keeps its own line of history.
func (tx *Tx) credit(r *Record, a Actor, asked bool) {
	old := tx.why[r.Key]
	next := &provenance{actor: a, op: OpMove, asked: asked}
	switch {
	case old == nil:
	case old.actor.Name == a.Name:
		*next = *old
		next.rules = slices.Clone(old.rules)
	default:
		next.earlier, next.began, next.asked = old, r, false
	}
	tx.setProvenance(r.Key, next)
}

// Postpone has one rule hear the current record-change later, because that rule is still waiting
// for the Move that caused it. name comes back as Event.Rule.
func (tx *Tx) Postpone(name string) {
	e := *tx.event
	e.Rule = name
	tx.postponed = append(tx.postponed, &e)
}

// Moving reports whether the rule of this name is waiting for a Move to return.
func (tx *Tx) Moving(rule string) bool {
	for f := tx.outer; f != nil; f = f.outer {
		if f.Rule == rule {
			return true
		}
	}
	return false
}

// credited is who a change that the event causes is put down to.
func (e *Event) credited() Actor {
	if e.By != "" {
		return Actor{Name: e.By}
	}
	return e.Actor
}

// level counts the events between this one and the first of the transaction.
func (e *Event) level() int { return cmp.Or(e.Origin, e).above + e.Depth }
