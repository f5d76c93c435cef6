package score

import (
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"ragtime/score/store"
)

// The limits of one transaction.
const (
	maxCascade = 16
	timeLimit  = 2 * time.Second
)

// The operations that history names. Any other Entry.Op is the type of the
// event whose rules made the change.
const (
	OpWrite  = "write"
	OpMove   = "move"
	OpDelete = "delete"
	OpUndo   = "undo"
)

// provenance is why a record changed.
type provenance struct {
	actor  Actor
	op     string
	asked  bool // by a file operation or an undo, and not only by a rule
	rules  []string
	undoes int64
}

// transact is the one path for every durable change.
func (s *Score) transact(f func(*Tx) error) error {
	var notice Notice
	err := s.store.Write(func(db *store.Tx) (err error) {
		defer func() {
			if p := recover(); p != nil {
				s.log.Error("panic in a transaction", "panic", p, "stack", string(debug.Stack()))
				err = Errorf(Failed, "internal error, and nothing was changed: %v", p)
			}
		}()
		tx := &Tx{Deadline: time.Now().Add(timeLimit), s: s, tree: s.tree.Load(), db: db}
		if err := f(tx); err != nil {
			return err
		}
		if err := tx.cascade(); err != nil {
			return err
		}
		notice.Effects = db.EffectsChanged()
		notice.Entries, err = tx.writeHistory()
		return err
	})
	if err == nil {
		s.notify(notice)
	}
	return err
}

// Fire runs events in one transaction, and returns the last response. An event
// whose rules write nothing never touches the disk.
func (s *Score) Fire(events ...Event) (Response, error) {
	var response Response
	var current *Event
	err := s.transact(func(tx *Tx) (err error) {
		for i := range events {
			current = &events[i]
			if err := tx.settle(current.Settles); err != nil {
				return err
			}
			if response, err = tx.raise(current); err != nil {
				return err
			}
			if err := tx.cascade(); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		return response, nil
	}
	if current != nil {
		s.refuse(current.Actor, Entry{Op: current.Type}, err)
	}
	return Response{}, err
}

// raise runs the rules for one event.
func (tx *Tx) raise(e *Event) (Response, error) {
	tx.event, tx.acted = e, false
	if tx.tree.handler == nil {
		return Response{}, nil
	}
	defer func() { tx.Rule = "" }()
	return tx.tree.handler.Handle(tx, e)
}

// wrote notes that the current event has taken a record from one version to another.
func (tx *Tx) wrote(k Key, before, after *Record) {
	tx.acted = true
	if before == after {
		return
	}
	e := tx.event
	if why := tx.provenance(k, e.Type); tx.Rule != "" && !slices.Contains(why.rules, tx.Rule) {
		why.rules = append(why.rules, tx.Rule)
	}
	if waiting := tx.queued[k]; waiting != nil {
		waiting.After = after
		return
	}
	origin := e
	if e.Origin != nil {
		origin = e.Origin
	}
	change := &Event{
		Type: EventChange, Actor: e.Actor, Key: k, Before: before, After: after,
		Undo: e.Undo, Depth: e.Depth + 1, Origin: origin,
	}
	if tx.queued == nil {
		tx.queued = map[Key]*Event{}
	}
	tx.queued[k] = change
	tx.queue = append(tx.queue, change)
}

func (tx *Tx) provenance(k Key, op string) *provenance {
	if tx.why[k] == nil {
		if tx.why == nil {
			tx.why = map[Key]*provenance{}
		}
		tx.why[k] = &provenance{actor: tx.event.Actor, op: op}
	}
	return tx.why[k]
}

// cascade raises record-change for what has been written, and for what the
// rules write in answer, until nothing more changes.
func (tx *Tx) cascade() error {
	for len(tx.queue) > 0 {
		e := tx.queue[0]
		tx.queue = tx.queue[1:]
		delete(tx.queued, e.Key)
		if store.SameContent(e.Before.Body(), e.After.Body()) {
			continue
		}
		if e.Depth > maxCascade {
			rules := strings.Join(tx.why[e.Key].rules, ", ")
			return &Error{Code: Failed, Rule: rules, Reason: "events caused events more than 16 levels deep: " +
				rules + " keeps changing " + e.Key.Table + "/" + e.Key.ID}
		}
		e.Path, e.From = tx.tree.paths(e.Before, e.After)
		if _, err := tx.raise(e); err != nil {
			return err
		}
	}
	return nil
}

// paths returns where a changed record shows, or last showed, and where it
// showed before if that differs.
func (t *tree) paths(before, after *Record) (path, from string) {
	path, from = t.pathOf(after), t.pathOf(before)
	if after == nil || path == from {
		return from, ""
	}
	return path, from
}

// writeHistory adds an entry for each changed record: first what was asked for,
// then what followed from it.
func (tx *Tx) writeHistory() ([]Entry, error) {
	var entries []Entry
	changes := tx.db.Changes()
	for _, asked := range []bool{true, false} {
		for _, c := range changes {
			why := tx.why[c.Key]
			if why.asked != asked {
				continue
			}
			e := Entry{
				Actor: why.actor.Name, Writer: why.actor.writer(), Op: why.op, Key: c.Key,
				Rule: strings.Join(why.rules, ", "), Undoes: why.undoes,
			}
			e.Path, e.From = tx.tree.paths(c.Before, c.After)
			if len(entries) > 0 {
				e.Cause = entries[0].ID
			}
			e, err := tx.db.Append(e, c.Before, c.After)
			if err != nil {
				return nil, err
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}
