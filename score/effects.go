package score

import "time"

// Effects returns all the effects that are not settled, oldest first. Like the two that follow, it reads memory.
func (s *Score) Effects() []Effect { return s.store.Effects() }

// EffectsAfter returns those that came after the one with this id.
func (s *Score) EffectsAfter(id int64) []Effect { return s.store.EffectsAfter(id) }

// Effect returns an effect that is yet to be settled.
func (s *Score) Effect(id int64) (e Effect, waits bool) { return s.store.Effect(id) }

// Sign gives a sender to the nudges for one target that the event's record has caused in this transaction.
func (tx *Tx) Sign(target, from string, urgent bool) { tx.db.Sign(tx.event.Key, target, from, urgent) }

// Start durably notes that an effect has begun, so that the next server does not begin it again.
func (s *Score) Start(id int64) error {
	return s.transact(func(tx *Tx) error { tx.db.Start(id); return nil })
}

// Settle removes effects. Event.Settles does so together with an event.
func (s *Score) Settle(ids ...int64) error {
	return s.transact(func(tx *Tx) error { tx.settle(ids); return nil })
}

func (tx *Tx) settle(ids []int64) {
	for _, id := range ids {
		tx.db.Settle(id)
	}
}

// AddEffect stores an effect, filling in ID, Actor, Rule, Time and, if zero, Cause.
func (tx *Tx) AddEffect(e Effect) error {
	tx.acted = true
	e.Actor, e.Rule = tx.event.credited().Name, tx.Rule
	if e.Cause == (Key{}) {
		e.Cause = tx.event.Key
	}
	// An undo repeats no message. But a rule that has a job's id waits for its exit.
	if why := tx.why[e.Cause]; why != nil && why.op == OpUndo && e.Kind != Job && e.Kind != Cancel {
		return nil
	}
	return tx.db.AddEffect(e)
}

// Withdraw removes the waiting nudges that a record caused.
func (tx *Tx) Withdraw(cause Key) error {
	cause, err := tx.scoped(cause, nil)
	if err == nil {
		tx.db.Withdraw(cause, time.Time{})
	}
	return err
}
