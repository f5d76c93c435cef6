// Package watch is how one part tells another of a change without waiting for it.
package watch

import (
	"iter"
	"slices"
	"sync"
)

// List holds callbacks of type F, and may change while they are being called. The zero value is empty.
type List[F any] struct {
	mu        sync.Mutex
	callbacks []*F // replaced, never changed in place
}

// Add puts f last. A round of calls that began before cancel may still reach it.
func (l *List[F]) Add(f F) (cancel func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.callbacks = append(slices.Clip(l.callbacks), &f)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.callbacks = slices.DeleteFunc(slices.Clone(l.callbacks), func(other *F) bool { return other == &f })
	}
}

// All yields the callbacks in the order added, with no lock held.
func (l *List[F]) All() iter.Seq[F] {
	return func(yield func(F) bool) {
		l.mu.Lock()
		callbacks := l.callbacks
		l.mu.Unlock()
		for _, f := range callbacks {
			if !yield(*f) {
				return
			}
		}
	}
}

// Signal wakes its receiver once, however often it was raised since the last time.
type Signal chan struct{}

// NewSignal returns a signal that is not raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
