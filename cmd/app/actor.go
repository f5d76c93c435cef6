package app

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"ragtime/mux"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/score"
)

// AtUI is the actor of what is done with keys and the palette.
var AtUI = score.Actor{Name: score.Human, Terminal: "ui"}

// Unknown is the actor of a process that is in no session, and yet must not pass for the human.
// No session can have its name.
var Unknown = score.Actor{Name: "agent:unknown"}

// Actor says whose changes a peer makes. The socket and the mount ask it once for each request.
func (a *App) Actor(peer agent.Peer) score.Actor {
	if job := a.Jobs.ActorOf(peer.PID); job != "" {
		return score.Actor{Name: job}
	}
	if session, ok := a.Agents.Get(peer.ShellID); ok {
		a.Rules.Use(session.Project) // its guards must see this very request
	}
	actor := score.Actor{Name: peer.Name, ShellID: peer.ShellID}
	if actor.Name == score.Human {
		terminal, err := unix.Getsid(peer.PID)
		// It may have gone before it could be placed. macOS then gives no pid at all.
		if errors.Is(err, unix.ESRCH) || peer.PID == 0 && runtime.GOOS == "darwin" {
			return Unknown
		}
		actor.Terminal = strconv.Itoa(terminal)
	}
	return actor
}

// MountActors is Actor for the mount. It spares a process that changes many files a search of /proc for each:
// an answer is kept, for too short a time for a pid to be used again, or for a shell to become an agent.
func (a *App) MountActors() func(pid int) score.Actor {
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

// Pane returns the pane of the session with this name or shell id.
func (a *App) Pane(nameOrID string) (*mux.Pane, error) {
	session, err := a.Agents.Find(nameOrID)
	if err != nil {
		return nil, err
	}
	if pane := a.Mux.Pane(session.ShellID); pane != nil {
		return pane, nil
	}
	return nil, fmt.Errorf("%s has no pane: it runs in a terminal of its own", session.Name)
}

// Notify asks the human to read a line, which may be about a session and a file of the tree.
func (a *App) Notify(nameOrID, path, text string) {
	item := attention.Item{Kind: attention.Notice, Session: nameOrID, Path: path, Text: text}
	if session, ok := a.Agents.Get(nameOrID); ok {
		item.Session, item.ShellID = session.Name, session.ShellID
	}
	a.Attention.Add(item)
}
