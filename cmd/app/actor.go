package app

import (
	"strconv"

	"golang.org/x/sys/unix"

	"ragtime/score"
)

// Actor says in whose name a process or thread changes the tree. The id 0 is
// the UI's.
func (a *App) Actor(pid int) score.Actor {
	if pid == 0 {
		return score.Actor{Name: score.Human, Terminal: "ui"}
	}
	if session, ok := a.Agents.ByPID(pid); ok && session.Acts() {
		return score.Actor{Name: session.Name, ShellID: session.ShellID}
	}
	terminal, _ := unix.Getsid(pid)
	return score.Actor{Name: score.Human, Terminal: strconv.Itoa(terminal)}
}
