package store

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

// EffectKind says what an effect does.
type EffectKind string

// The kinds of effect.
const (
	Nudge  EffectKind = "nudge"
	Spawn  EffectKind = "spawn"
	Kill   EffectKind = "kill"
	Notify EffectKind = "notify"
	Job    EffectKind = "job"
	Cancel EffectKind = "cancel" // of a job
)

// Effect is something that a rule asked for outside the store. It is a row
// from the commit until it is settled, so a crash loses none.
type Effect struct {
	ID     int64      `json:"id"`
	Kind   EffectKind `json:"kind"`
	Target string     `json:"target,omitempty"` // a session's name, or a job's id
	// Owner is the shell id of the session that it is for.
	Owner   string `json:"owner,omitempty"`
	Project string `json:"project,omitempty"` // that session's, or the job's
	Text    string `json:"text,omitempty"`
	// From is set if the nudge is the message in its Cause's file, and names the sender.
	From   string `json:"from,omitempty"`
	Urgent bool   `json:"urgent,omitempty"` // deliver at the next tool call
	Args   Object `json:"args,omitempty"`   // anything more, such as what to spawn
	// Cause is the record whose write caused it, if any. A nudge goes when that is deleted, or
	// stops matching While.
	Cause   Key       `json:"cause,omitzero"`
	While   Filter    `json:"while,omitempty"`
	Started bool      `json:"started,omitempty"` // a job or a spawn that must not run again
	Actor   string    `json:"actor"`             // the actor of the event
	Rule    string    `json:"rule,omitempty"`
	Time    time.Time `json:"time"`
}

// IsLastingNotice reports whether the effect is a notice that waits for as long as its Cause matches While.
func (e Effect) IsLastingNotice() bool { return e.Kind == Notify && e.While != nil }

// effectSet holds effects so that no question but "all of them" costs more as more of them wait.
type effectSet struct {
	byID    map[int64]Effect
	byCause map[Key]map[int64]bool // nudges and lasting notices
	last    int64
}

func (s *effectSet) add(e Effect) {
	if s.byID == nil {
		s.byID, s.byCause = map[int64]Effect{}, map[Key]map[int64]bool{}
	}
	s.byID[e.ID], s.last = e, max(s.last, e.ID)
	if e.Kind == Nudge || e.IsLastingNotice() {
		if s.byCause[e.Cause] == nil {
			s.byCause[e.Cause] = map[int64]bool{}
		}
		s.byCause[e.Cause][e.ID] = true
	}
}

func (s *effectSet) remove(e Effect) {
	delete(s.byID, e.ID)
	if delete(s.byCause[e.Cause], e.ID); len(s.byCause[e.Cause]) == 0 {
		delete(s.byCause, e.Cause)
	}
}

// all returns them oldest first.
func (s *effectSet) all() []Effect {
	return slices.SortedFunc(maps.Values(s.byID), func(a, b Effect) int { return cmp.Compare(a.ID, b.ID) })
}

func (s *Store) loadEffects() error {
	return s.writer.each(`SELECT data FROM effects`, nil, func(rows *sql.Rows) error {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return err
		}
		var e Effect
		dec := json.NewDecoder(bytes.NewReader(data))
		dec.UseNumber()
		err := dec.Decode(&e)
		s.effects.add(e)
		return err
	})
}

// Effects returns the effects that are not settled, oldest first.
func (s *Store) Effects() []Effect {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.effects.all()
}

// EffectsAfter returns those that came after the one with this id.
func (s *Store) EffectsAfter(id int64) (effects []Effect) {
	if id == 0 {
		return s.Effects()
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for id++; id <= s.effects.last; id++ {
		if e, ok := s.effects.byID[id]; ok {
			effects = append(effects, e)
		}
	}
	return effects
}

// Effect returns an effect that is yet to be settled.
func (s *Store) Effect(id int64) (e Effect, waits bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	e, waits = s.effects.byID[id]
	return e, waits
}

// AddEffect gives an effect its ID and time, and stores it with the commit.
func (tx *Tx) AddEffect(e Effect) error {
	tx.counters.effect++
	e.ID, e.Time = tx.counters.effect, tx.Time
	data, err := Encode(e)
	if err != nil {
		return err
	}
	if tx.written += len(data); len(data) > 2*MaxSize || tx.written > maxWritten {
		return fmt.Errorf("the %s is %w: the limit is 1 MiB", e.Kind, ErrTooLarge)
	}
	tx.include(&tx.added, e)
	return nil
}

func (tx *Tx) include(set *effectSet, e Effect) {
	if _, has := set.byID[e.ID]; !has {
		set.add(e)
		tx.OnFailure(func() { set.remove(e) })
	}
}

// Sign gives a sender to the nudges for one target that a record has caused in this transaction.
func (tx *Tx) Sign(cause Key, target, from string, urgent bool) {
	for id := range tx.added.byCause[cause] {
		if e := tx.added.byID[id]; e.Kind == Nudge && e.Target == target {
			e.From, e.Urgent = from, e.Urgent || urgent
			tx.added.byID[id] = e
		}
	}
}

// Start notes that an effect has begun.
func (tx *Tx) Start(id int64) {
	if e, ok := tx.s.effects.byID[id]; ok {
		e.Started = true
		tx.include(&tx.added, e)
	}
}

// Settle removes an effect, if it still waits.
func (tx *Tx) Settle(id int64) {
	if e, ok := tx.s.effects.byID[id]; ok {
		tx.include(&tx.settled, e)
	} else if e, ok := tx.added.byID[id]; ok {
		tx.added.remove(e)
		tx.OnFailure(func() { tx.added.add(e) })
	}
}

// Withdraw removes the waiting nudges that a record has caused since a time.
func (tx *Tx) Withdraw(cause Key, since time.Time) {
	for _, set := range []*effectSet{&tx.s.effects, &tx.added} {
		for id := range set.byCause[cause] {
			if e := set.byID[id]; e.Kind == Nudge && !e.Time.Before(since) {
				tx.Settle(id)
			}
		}
	}
}

// EffectsChanged returns the effects that a commit has added, and those that it has ended.
func (tx *Tx) EffectsChanged() (added, ended []Effect) {
	return slices.DeleteFunc(tx.added.all(), func(e Effect) bool { return e.Started }), tx.settled.all()
}

// saveEffects comes after the last change to a record. It withdraws the nudges whose reason has gone.
func (tx *Tx) saveEffects() error {
	for _, c := range tx.changes {
		for id := range tx.s.effects.byCause[c.Key] {
			if c.Before != c.After && (c.After == nil || !tx.s.effects.byID[id].While.Matches(c.After.Data)) {
				tx.Settle(id)
			}
		}
	}
	for _, e := range tx.added.all() {
		if e.While != nil {
			if r, err := tx.Get(e.Cause); err != nil {
				return err
			} else if r == nil || !e.While.Matches(r.Data) {
				tx.Settle(e.ID)
				continue
			}
		}
		data, _ := Encode(e) // AddEffect has done it once
		if err := tx.exec(`INSERT OR REPLACE INTO effects VALUES (?, ?)`, e.ID, string(data)); err != nil {
			return err
		}
	}
	for _, e := range tx.settled.byID {
		if err := tx.exec(`DELETE FROM effects WHERE id = ?`, e.ID); err != nil {
			return err
		}
	}
	return nil
}

// publishEffects follows a commit.
func (tx *Tx) publishEffects() {
	for _, e := range tx.added.byID {
		tx.s.effects.add(e)
	}
	for _, e := range tx.settled.byID {
		tx.s.effects.remove(e)
	}
}
