package jobs

import (
	"context"
	"sync"

	"ragtime/term/rescue"
)

// Queues run the functions of one name in order, one at a time, and all others at once.
type Queues struct {
	mu      sync.Mutex
	last    map[string]chan struct{} // closed when all of that name have returned
	running sync.WaitGroup
}

// Go runs f in its turn, or as soon as ctx ends. With no name it waits for nothing.
func (q *Queues) Go(ctx context.Context, name string, f func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.last == nil {
		q.last = map[string]chan struct{}{}
	}
	previous, done := q.last[name], make(chan struct{})
	if name != "" {
		q.last[name] = done
	}
	q.running.Go(rescue.Func("a queue", func() {
		if previous != nil {
			select {
			case <-previous:
			case <-ctx.Done():
			}
		}
		rescue.Do("background work", f)
		if previous != nil {
			<-previous
		}
		q.mu.Lock()
		defer q.mu.Unlock()
		if close(done); q.last[name] == done {
			delete(q.last, name)
		}
	}))
}

// Wait returns when every function has.
func (q *Queues) Wait() {
	q.running.Wait()
}
