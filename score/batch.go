package score

import "time"

// A Batch makes several records, all or none. The rules see each as a write of its own.
type Batch struct {
	tx     *Tx
	actor  Actor
	last   string      // the path that was last written
	tried  map[Key]int // for each stem, how many of its ids have been tried
	picked map[Key]bool
}

// Batch runs f in one transaction. Other changes wait for it.
func (s *Score) Batch(a Actor, f func(*Batch) error) error {
	b := &Batch{actor: a, tried: map[Key]int{}, picked: map[Key]bool{}}
	err := s.transact(func(tx *Tx) error {
		b.tx = tx
		return f(b)
	})
	return s.refuseAt(a, Entry{Op: OpWrite, Path: b.last}, err)
}

// Create is Score.CreateFile. After an error the batch must end.
func (b *Batch) Create(path string, data []byte) error {
	tx := b.tx
	b.last = clean(path)
	at, err := tx.s.locate(path)
	if err != nil {
		return err
	}
	body, err := tx.s.bodyFor(at, data)
	if err != nil {
		return err
	}
	tx.renewLimits()
	if err := tx.write(b.actor, saving{at: at, body: body, exclusive: true}); err != nil {
		return err
	}
	return tx.cascade()
}

// renewLimits gives the rules as long for each of several changes as they have for one.
func (tx *Tx) renewLimits() { tx.Steps, tx.Deadline = 0, time.Now().Add(timeLimit) }

// Get returns a record as the batch has left it so far, or nil.
func (b *Batch) Get(k Key) (*Record, error) { return b.tx.db.Get(k) }

// Note stores a record that no directory shows. Undoing the batch takes it back too.
func (b *Batch) Note(k Key, data Object) error {
	b.tx.event = &Event{Type: EventWrite, Actor: b.actor, Key: k}
	b.tx.setProvenance(k, &provenance{actor: b.actor, op: OpWrite})
	_, err := b.tx.Upsert(k, data)
	return err
}
