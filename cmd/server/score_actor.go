package server

import (
	"sync/atomic"
	"time"

	"ragtime/score"
)

// remembering spares a process that changes many files a search of /proc for each. The answer is kept
// for too short a time for an id to be used again, or for a shell to become an agent.
func remembering(actorOf func(pid int) score.Actor) func(pid int) score.Actor {
	type answer struct {
		pid   int
		actor score.Actor
		time  time.Time
	}
	var recent [64]atomic.Pointer[answer]
	return func(pid int) score.Actor {
		slot := &recent[pid%len(recent)]
		if a := slot.Load(); a != nil && a.pid == pid && time.Since(a.time) < 20*time.Millisecond {
			return a.actor
		}
		actor := actorOf(pid)
		slot.Store(&answer{pid, actor, time.Now()})
		return actor
	}
}
