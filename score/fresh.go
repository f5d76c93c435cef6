package score

import (
	"cmp"
	"encoding/json"
	"slices"

	"ragtime/score/store"
	"ragtime/term/proc"
)

// This file keeps a save from undoing a change that its writer has not seen. A
// body that was read from a record carries that version's updated_at. One without
// it is new, and may replace only what the same actor changed last.

// id is the same for all that one session does, and for the human in any terminal.
func (a Actor) id() string {
	if a.Name == Human {
		return Human
	}
	return cmp.Or(a.ShellID, a.Name)
}

// author is whom a write by the current event's rules is put down to.
func (tx *Tx) author(k Key, before *Record) store.Author {
	e := tx.event
	by := store.Author{Actor: e.Actor.Name, ActorID: e.Actor.id()}
	if e.Depth > 0 && before != nil {
		by = before.Author // a side effect of someone's change does not make the record theirs
	}
	by.Process = 0
	if asked := cmp.Or(e.Origin, e); asked.Key == k && asked.By == "" {
		by.Process = e.Actor.Process
	}
	return by
}

func (b body) version() (int64, bool) {
	number, _ := b.fields[store.FieldVersion].(json.Number)
	version, err := number.Float64() // some tools write it back as 1.7e12
	return int64(version), err == nil
}

// readFrom reports whether a body began as a version of a record.
func (b body) readFrom(r *Record) bool {
	version, ok := b.version()
	return ok && version <= r.Version && cmp.Or(b.fields.Text(store.FieldID), r.ID) == r.ID
}

// checkFresh refuses a body that was read before another change to its record.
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
	if last == nil || last.After != nil {
		return err
	}
	// A record that was moved out of the tree can be moved back.
	if final, _ := (body{fields: last.Before}).version(); last.Writer == a.writer() && version >= final {
		return nil
	}
	return Errorf(Stale, "%s deleted %s after this copy was read: rt undo %d puts it back, or save without updated_at to make it anew",
		last.Actor, last.Path, last.ID)
}

func (tx *Tx) checkVersion(a Actor, old *Record, version int64) error {
	if version >= old.Version || version >= old.Since && a.savedLast(old) {
		return nil
	}
	return Errorf(Stale, "%s has changed since this copy was read (its updated_at is %d, not %d): read it again and redo the edit",
		cmp.Or(tx.PathOf(old), old.ID), old.Version, version)
}

// savedLast reports whether a record's latest change came from the very program
// that is saving now, as when an editor saves twice. A shell does not count: its
// one process writes for any number of commands.
func (a Actor) savedLast(r *Record) bool {
	shells := []string{"sh", "ash", "bash", "dash", "ksh", "ksh93", "mksh", "zsh", "fish", "tcsh", "nu"}
	return a.Process != 0 && a.Process == r.Process && a.id() == r.ActorID && !slices.Contains(shells, proc.Program(a.Process))
}

// clash says that a record has the id that a location stands for.
func (tx *Tx) clash(at location, old *Record) error {
	if at.shows(old) {
		return Errorf(Exists, "%s exists already, and %s changed it last: choose another name, or read it and keep its updated_at in what you save",
			at.path, old.Actor)
	}
	where := cmp.Or(tx.PathOf(old), "a record of "+old.Table+" that no directory shows")
	return Errorf(Exists, "the name %s is taken by %s: move that one, or choose another name", at.leaf, where)
}
