package score

import (
	"cmp"
	"slices"

	"ragtime/score/store"
)

// Undo puts back what a change replaced, and returns that change. With id 0 it
// is the last that the actor asked for and has not undone. The rules see the
// matching file event and may refuse it, and so does Undo itself if the change
// has been built on.
func (s *Score) Undo(a Actor, id int64) (Entry, error) {
	var change Entry
	err := s.transact(func(tx *Tx) error {
		entries, err := s.toUndo(a, id)
		if err != nil {
			return err
		}
		change = entries[0]
		return tx.undo(a, entries)
	})
	if err != nil && change.ID != 0 {
		s.refuse(a, Entry{Op: OpUndo, Path: change.Path, Key: change.Key}, err)
	}
	return change, err
}

// toUndo returns a change followed by its consequences.
func (s *Score) toUndo(a Actor, id int64) ([]Entry, error) {
	if id == 0 {
		last, err := s.store.LastUndoable(a.Name, a.id(), OpWrite, OpMove, OpDelete, EventCommand)
		if last == nil {
			return nil, cmp.Or(err, Errorf(NotFound, "%s has no change to undo: rt log shows everyone's", a.Name))
		}
		id = last.ID
	}
	entries, err := s.store.WithConsequences(id)
	switch {
	case err != nil:
		return nil, err
	case len(entries) == 0:
		return nil, Errorf(NotFound, "history has no change %d: rt log shows those that it has", id)
	case entries[0].Reason != "":
		return nil, Errorf(Invalid, "%d is a refusal, which changed nothing", id)
	case entries[0].Actor == Human && a.Name != Human: // it would bring back or take away their words
		return nil, Errorf(Rejected, "change %d is the human's, and only they can undo it", id)
	}
	return entries, nil
}

// undo puts back the records that were asked for. The rules work out the rest
// again, as they did the first time.
func (tx *Tx) undo(a Actor, entries []Entry) error {
	change := entries[0]
	var asked []Entry
	last := map[Key]int{}
	for i, e := range entries {
		last[e.Key] = i
	}
	for i, e := range entries {
		isAsked := i == 0 || e.Op == OpWrite || e.Op == OpDelete || e.Op == OpUndo
		if isAsked {
			asked = append(asked, e)
		}
		// Another table is a rule's own bookkeeping, such as a counter.
		if last[e.Key] == i && (isAsked || e.Key.Table == change.Key.Table) {
			if err := tx.checkUnchanged(change, e); err != nil {
				return err
			}
		}
	}
	for _, e := range slices.Backward(asked) {
		tx.renewLimits()
		if err := tx.putBack(a, e); err != nil {
			return err
		}
	}
	return nil
}

// checkUnchanged compares content, not versions, so that changes can be undone
// one after another.
func (tx *Tx) checkUnchanged(change, e Entry) error {
	now, err := tx.db.Get(e.Key)
	if err != nil || store.SameContent(now.Body(), e.After) {
		return err
	}
	last, err := tx.s.store.LastChange(e.Key)
	if last == nil {
		return cmp.Or(err, Errorf(Stale, "change %d has been built on: %s has changed since", change.ID, e.Key.ID))
	}
	if last.Undoes == e.ID {
		return Errorf(Stale, "change %d has been undone already", change.ID)
	}
	return Errorf(Stale, "change %d has been built on: %s changed %s since; undo change %d first",
		change.ID, last.Actor, cmp.Or(last.Path, e.Key.ID), cmp.Or(last.Cause, last.ID))
}

func (tx *Tx) putBack(a Actor, change Entry) error {
	now, err := tx.db.Get(change.Key)
	if err != nil {
		return err
	}
	tx.db.Withdraw(change.Key, change.Time)
	if now == nil && change.Before != nil {
		if err := tx.db.KeepPlace(change.Key, change.Seq); err != nil {
			return err
		}
	}
	restore := func() error {
		if change.Before == nil {
			return tx.Delete(change.Key)
		}
		_, err := tx.Upsert(change.Key, change.Before)
		return err
	}
	e := &Event{Type: EventDelete, Actor: a, Path: tx.PathOf(now), Key: change.Key, Before: now, Undo: true}
	if change.Before != nil {
		b, err := bodyOf(change.Before)
		if err != nil {
			return err
		}
		was := tx.PathOf(&Record{Key: change.Key, Data: change.Before})
		if e.Path != "" && e.Path != was {
			e.Type, e.From, e.Path = EventMove, e.Path, was
		} else {
			e.Type, e.Path, e.Data = EventWrite, was, b.json
		}
	}
	if _, err := tx.raiseFor(e, OpUndo, restore); err != nil {
		return err
	}
	tx.why[change.Key].undoes = change.ID
	return restore() // exactly as it was, whatever the rules made of it
}

// Remains returns what rules did in answer to a change that has been undone, and
// did not take back.
func (s *Score) Remains(undone int64) (remains []Entry, err error) {
	entries, err := s.store.WithConsequences(undone)
	for _, e := range entries[min(1, len(entries)):] {
		now, err := s.store.Get(e.Key)
		if err != nil {
			return nil, err
		}
		if store.SameContent(now.Body(), e.After) {
			remains = append(remains, e)
		}
	}
	return remains, err
}
