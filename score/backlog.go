package score

import (
	"slices"
	"sync"
	"time"

	"ragtime/term/rescue"
)

const retryEvery = time.Second // nothing announces free space

// backlog is what has happened and could not be stored, for want of space.
type backlog struct {
	mu       sync.Mutex
	waiting  []*delayed
	retrying bool
}

type delayed struct {
	name  string
	store func() error
}

// Persist runs store, which records something that is true whether or not it
// can be written. If the disk is full, it returns nil, and runs store again, after
// those that already wait, until there is room. A name other than "" replaces
// what waits under the same name.
func (s *Score) Persist(name string, store func() error) error {
	b := &s.backlog
	b.mu.Lock()
	behind := b.retrying
	b.mu.Unlock()
	if !behind {
		if err := store(); err == nil || CodeOf(err) != NoSpace {
			return err
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(d *delayed) bool { return name != "" && d.name == name })
	b.waiting = append(b.waiting, &delayed{name, store})
	if !b.retrying {
		b.retrying = true
		s.log.Warn("the disk is full; what happens meanwhile is stored when there is room")
		rescue.After(retryEvery, "storing the backlog", s.retry)
	}
	return nil
}

func (s *Score) retry() {
	b := &s.backlog
	for d := b.next(nil); d != nil; d = b.next(d) {
		if err := rescue.Call("storing the backlog", d.store); CodeOf(err) == NoSpace {
			rescue.After(retryEvery, "storing the backlog", s.retry)
			return
		} else if err != nil {
			s.log.Error("cannot store what waited for space", "error", err)
		}
	}
}

// next takes out what is done, and returns the oldest that waits.
func (b *backlog) next(done *delayed) *delayed {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) > 0 && b.waiting[0] == done {
		b.waiting = b.waiting[1:]
	}
	if b.retrying = len(b.waiting) > 0; !b.retrying {
		return nil
	}
	return b.waiting[0]
}
