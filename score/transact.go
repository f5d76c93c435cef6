package score

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ragtime/score/store"
	"ragtime/term/rescue"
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

	// A Move can take a record over from an earlier cause, which left it as began.
	earlier *provenance
	began   *Record
}

// transact is the one path for every durable change.
func (s *Score) transact(f func(*Tx) error) error {
	var changed Changes
	var done *Tx
	write := func(db *store.Tx) (err error) {
		tx := &Tx{Deadline: time.Now().Add(timeLimit), s: s, tree: s.tree.Load(), db: db}
		if err := f(tx); err != nil {
			return err
		}
		if err := tx.cascade(); err != nil {
			return err
		}
		done = tx
		if changed.Entries, err = tx.writeHistory(); err == nil && len(changed.Entries) > 0 && tx.receipt != "" {
			err = tx.writeReceipt()
		}
		return err
	}
	if err := rescue.Call("a transaction", func() error { return s.store.Write(write) }); err != nil {
		return err
	}
	changed.Added, changed.Ended = done.db.EffectsChanged()
	s.notify(changed)
	if await := s.await.Load(); await != nil && done.asked != nil {
		return (*await)(done.asked)
	}
	return nil
}

// SetAwait gives each file operation something to wait for after its commit, with no lock held.
// An error becomes the operation's.
func (s *Score) SetAwait(await func(*Event) error) { s.await.Store(&await) }

// Fire runs events in one transaction, and returns the last response. An event
// whose rules write nothing never touches the disk. A decision to deny or to ask
// holds even if another rule fails, or the rest cannot be stored.
func (s *Score) Fire(events ...Event) (Response, error) {
	var response Response
	var current *Event
	err := s.transact(func(tx *Tx) (err error) {
		for i := range events {
			current = &events[i]
			tx.settle(current.Settles)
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
	if stands := response.Decision == Deny || response.Decision == Ask; stands && current.ToolName != "" && CodeOf(err) != Rejected {
		return Response{Decision: response.Decision, Reason: response.Reason}, nil
	}
	if CodeOf(err) == NoSpace {
		return response, err // the rules did their part, and the caller may act on what they said
	}
	return Response{}, err
}

// raise runs the rules for one event.
func (tx *Tx) raise(e *Event) (Response, error) {
	tx.event, tx.acted = e, false
	if e.Actor.Caller.gaveUp() {
		return Response{}, Errorf(Busy, "the command was given up on while it waited for its turn, so nothing was changed")
	}
	if tx.tree.handler == nil {
		return Response{}, nil
	}
	defer func() { tx.Rule = "" }()
	response, err := tx.tree.handler.Handle(tx, e)
	tx.noteRequest(e, response)
	return response, err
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
	waiting := tx.queued[k]
	if waiting != nil {
		was := waiting.After
		tx.db.OnFailure(func() { waiting.After = was })
		if waiting.After = after; waiting.frame == tx.outer {
			return
		}
		// A Move takes over the change, so that its guards see all of it.
		before, waiting.After = waiting.Before, waiting.Before
	}
	change := &Event{
		Type: EventChange, Actor: e.Actor, By: e.By, Key: k, Before: before, After: after,
		Undo: e.Undo, Depth: e.Depth + 1, Origin: cmp.Or(e.Origin, e), frame: tx.outer,
	}
	if tx.queued == nil {
		tx.queued = map[Key]*Event{}
	}
	tx.queued[k] = change
	tx.db.OnFailure(func() { tx.queued[k] = waiting })
	tx.queue = append(tx.queue, change)
}

func (tx *Tx) provenance(k Key, op string) *provenance {
	if tx.why[k] == nil {
		tx.setProvenance(k, &provenance{actor: tx.event.credited(), op: op})
	}
	return tx.why[k]
}

func (tx *Tx) setProvenance(k Key, why *provenance) {
	if tx.why == nil {
		tx.why = map[Key]*provenance{}
	}
	was := tx.why[k]
	tx.why[k] = why
	tx.db.OnFailure(func() { tx.why[k] = was })
}

// cascade raises record-change for what has been written, and for what the
// rules write in answer, until nothing more changes.
func (tx *Tx) cascade() error {
	for len(tx.queue) > 0 {
		e := tx.queue[0]
		tx.queue = tx.queue[1:]
		if tx.queued[e.Key] == e {
			delete(tx.queued, e.Key)
		}
		if store.SameContent(e.Before.Body(), e.After.Body()) {
			continue
		}
		if e.level() > maxCascade {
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
	type step struct {
		why           *provenance
		key           Key
		before, after *Record
	}
	var steps []step
	for _, c := range tx.db.Changes() {
		first, after := len(steps), c.After
		for why := tx.why[c.Key]; why != nil; why = why.earlier {
			before := cmp.Or(why.began, c.Before)
			if before != after {
				steps = slices.Insert(steps, first, step{why, c.Key, before, after})
			}
			after = before
		}
	}
	var entries []Entry
	for _, asked := range []bool{true, false} {
		for _, s := range steps {
			if s.why.asked != asked {
				continue
			}
			e := Entry{
				Actor: s.why.actor.Name, Writer: s.why.actor.writer(), Op: s.why.op, Key: s.key,
				Rule: strings.Join(s.why.rules, ", "), Undoes: s.why.undoes,
			}
			e.Path, e.From = tx.tree.paths(s.before, s.after)
			if len(entries) > 0 {
				e.Cause = entries[0].ID
			}
			e, err := tx.db.Append(e, s.before, s.after)
			if err != nil {
				return nil, err
			}
			entries = append(entries, e)
		}
	}
	return entries, nil
}

// Caller is a command's connection. A command that is given up on before its first
// change must not make it later. After that it goes on, so that it is not left half done.
type Caller struct {
	HungUp func() bool
	// Request is set for a command that may be sent again. Its changes leave a Receipt.
	Request string
	began   atomic.Bool
}

func (c *Caller) gaveUp() bool {
	if c == nil || c.began.Load() {
		return false
	}
	gone := c.HungUp()
	c.began.Store(!gone)
	return gone
}
