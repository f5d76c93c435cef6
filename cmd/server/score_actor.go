package server

import (
	"sync/atomic"
	"time"

	"ragtime/cmd/app"
	"ragtime/score"
)

// remembering spares a process that changes many files a search of /proc for each. The answer is kept
// for too short a time for an id to be used again, or for a shell to become an agent.
func remembering(a *app.App) func(pid int) score.Actor {
	type answer struct {
		pid   int
		actor score.Actor
		time  time.Time
	}
	var recent [64]atomic.Pointer[answer]
	return func(pid int) score.Actor {
		slot := &recent[pid%len(recent)]
		if last := slot.Load(); last != nil && last.pid == pid && time.Since(last.time) < 20*time.Millisecond {
			return last.actor
		}
		actor := a.Actor(a.Agents.Peer(pid))
		slot.Store(&answer{pid, actor, time.Now()})
		return actor
	}
}
