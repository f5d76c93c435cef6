package app

import (
	"strconv"

	"golang.org/x/sys/unix"

	"ragtime/score"
)

// Actor says whose changes a process or thread makes. The id 0 is the UI.
func (a *App) Actor(pid int) score.Actor {
	if pid == 0 {
		return score.Actor{Name: score.Human, Terminal: "ui"}
	}
	session, known := a.Agents.ByPID(pid)
	if known && session.Acts() {
		return score.Actor{Name: session.Name, ShellID: session.ShellID}
	}
	terminal, _ := unix.Getsid(pid) // a process that has gone has no terminal
	return score.Actor{Name: score.Human, ShellID: session.ShellID, Terminal: strconv.Itoa(terminal)}
}
