package fuse

import (
	"maps"
	"sync"
	"time"
)

// asideFor is how long a save may take from its backup to its end.
const asideFor = 5 * time.Second

// asides are the records that a process has just renamed to a backup, or
// removed only to replace. Such a record stays, but that process takes its name
// to be free, and the kernel would refuse it O_EXCL (cp --backup) without asking.
// So for a moment, and for that process alone, the name is free.
type asides struct {
	mu     sync.Mutex
	byPath map[string]aside
}

type aside struct {
	process  int
	version  int64 // that the backup holds
	until    time.Time
	refilled bool // the process has made the name again
}

func (as *asides) set(path string, process int, version int64) {
	as.mu.Lock()
	defer as.mu.Unlock()
	if as.byPath == nil {
		as.byPath = map[string]aside{}
	}
	now := time.Now()
	maps.DeleteFunc(as.byPath, func(_ string, a aside) bool { return now.After(a.until) })
	as.byPath[path] = aside{process: process, version: version, until: now.Add(asideFor)}
}

func (as *asides) of(path string, thread uint32) (aside, bool) {
	as.mu.Lock()
	defer as.mu.Unlock()
	a, ok := as.byPath[path]
	return a, ok && time.Now().Before(a.until) && inProcess(a.process, thread)
}

// free reports whether a name is free for a thread.
func (as *asides) free(path string, thread uint32) bool {
	a, ok := as.of(path, thread)
	return ok && !a.refilled
}

// refill ends that, and reports whether it was.
func (as *asides) refill(path string, thread uint32) bool {
	a, ok := as.of(path, thread)
	if !ok || a.refilled {
		return false
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	a.refilled = true
	as.byPath[path] = a
	return true
}
