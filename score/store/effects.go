package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

func (s *Store) loadEffects() error {
	return s.writer.each(`SELECT data FROM effects ORDER BY id`, nil, func(rows *sql.Rows) error {
		var data []byte
		if err := rows.Scan(&data); err != nil {
			return err
		}
		var e Effect
		dec := json.NewDecoder(bytes.NewReader(data))
		dec.UseNumber()
		err := dec.Decode(&e)
		s.effects = append(s.effects, e)
		return err
	})
}

// Effects returns the effects that are not settled, oldest first. The slice is
// the caller's.
func (s *Store) Effects() []Effect {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.effects)
}

// waiting returns the effects that the transaction would leave waiting.
func (tx *Tx) waiting() []Effect {
	return slices.DeleteFunc(slices.Concat(tx.s.effects, tx.added), func(e Effect) bool { return tx.settled[e.ID] })
}

// AddEffect gives an effect its ID and time, and stores it.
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
	tx.added = append(tx.added, e)
	tx.OnFailure(func() { _ = tx.Settle(e.ID) }) // an error stays with the transaction
	return tx.exec(`INSERT INTO effects VALUES (?, ?)`, e.ID, string(data))
}

// Settle removes an effect.
func (tx *Tx) Settle(id int64) error {
	if tx.settled == nil {
		tx.settled = map[int64]bool{}
	}
	if !tx.settled[id] {
		tx.settled[id] = true
		tx.OnFailure(func() { delete(tx.settled, id) })
	}
	return tx.err
}

func (tx *Tx) saveEffects() error {
	for id := range tx.settled {
		if err := tx.exec(`DELETE FROM effects WHERE id = ?`, id); err != nil {
			return err
		}
	}
	return nil
}

// EffectsChanged reports whether the transaction added or settled any.
func (tx *Tx) EffectsChanged() bool { return len(tx.added)+len(tx.settled) > 0 }

// Nudges returns the waiting nudges that a record has caused since a time.
func (tx *Tx) Nudges(cause Key, since time.Time) (ids []int64) {
	for _, effects := range [][]Effect{tx.s.effects, tx.added} {
		for i := range effects {
			if e := &effects[i]; e.Kind == Nudge && e.Cause == cause && !e.Time.Before(since) && !tx.settled[e.ID] {
				ids = append(ids, e.ID)
			}
		}
	}
	return ids
}
