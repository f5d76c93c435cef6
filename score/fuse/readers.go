package fuse

import (
	"maps"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// readers are the threads that have opened a file of the tree for reading.
type readers struct {
	mu      sync.Mutex
	threads map[uint32]bool
	pruneAt int
}

func (r *readers) add(thread uint32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.threads) >= r.pruneAt {
		maps.DeleteFunc(r.threads, func(id uint32, _ bool) bool { return unix.Kill(int(id), 0) == unix.ESRCH })
		r.pruneAt = 2*len(r.threads) + 256
	}
	if r.threads == nil {
		r.threads = map[uint32]bool{}
	}
	r.threads[thread] = true
}

// makesWay reports whether a thread's unlink can only be the first half of a
// replacement, as in `jq … > /tmp/x && mv /tmp/x a.json`. These programs remove
// nothing else that they have not read. As a delete, it would cost the record
// its place in the queue, and get round the rules for overwriting it.
func (r *readers) makesWay(thread uint32) bool {
	r.mu.Lock()
	hasRead := r.threads[thread]
	r.mu.Unlock()
	return !hasRead && slices.Contains([]string{"mv", "cp", "install", "tar"}, programOf(thread))
}
