package score

import (
	"errors"
)

// target is the record that an open handle saves to.
type target struct {
	at        location // where it is now
	opened    location // the name that it was opened by
	exclusive bool
	record    *Record // as opened or last saved; nil until it exists
	replaces  *Record // what the same program has just removed from this path
}

func (t *target) save(s *Score, a Actor, b body) error {
	var saved *Record
	err := s.transact(func(tx *Tx) error {
		if err := t.write(tx, a, b); err != nil {
			return err
		}
		var err error
		_, saved, err = s.find(tx.db, t.at)
		return err
	})
	if err == nil {
		t.record, t.replaces, t.exclusive = saved, nil, false
		s.vacancies.saved(a, t.opened.path)
	}
	return err
}

// write follows the record through any move, but not through a delete.
func (t *target) write(tx *Tx, a Actor, b body) (err error) {
	path := t.at.path
	if t.record != nil {
		now, err := tx.db.Get(t.record.Key)
		if err != nil {
			return err
		}
		if !t.at.shows(now) {
			path = tx.PathOf(now)
		}
		if path == "" || now.Seq != t.record.Seq {
			return Errorf(Stale, "%s was deleted while it was open", t.at.path)
		}
	}
	at, err := tx.s.locate(path) // the rules may have changed, too
	if err != nil {
		return err
	}
	if err := tx.s.checkWritable(at); err != nil {
		return err
	}
	t.at = at
	return tx.write(a, saving{at: at, body: b, exclusive: t.exclusive, replaces: t.replaces})
}

var errRehearsal = errors.New("only a rehearsal")

// rehearse runs the rules on the start of a text and rolls back. Text is saved
// on close, whose error a shell ignores; this gives a refusal to the write.
func (t *target) rehearse(s *Score, a Actor, b body) error {
	err := s.transact(func(tx *Tx) error {
		if err := t.write(tx, a, b); err != nil {
			return err
		}
		if err := tx.cascade(); err != nil {
			return err
		}
		return errRehearsal
	})
	if errors.Is(err, errRehearsal) || CodeOf(err) == Invalid && !b.page { // the rest may make it valid; a page's fields come first
		return nil
	}
	return err
}

// restore puts back the record that was removed to make way for a file that has
// turned out not to be one. mv from another filesystem works in that order.
func (t *target) restore(s *Score, a Actor) {
	if t.replaces == nil {
		return
	}
	last, err := s.store.LastChange(t.replaces.Key)
	if last != nil && last.After == nil && last.Writer == a.writer() {
		_, err = s.Undo(a, last.ID)
	}
	if err != nil {
		s.log.Error("cannot put back a replaced record", "path", t.at.path, "error", err)
	}
	t.replaces = nil
}
