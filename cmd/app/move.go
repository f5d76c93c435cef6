package app

import (
	"fmt"
	"path"

	"ragtime/score"
)

// Move is mv: it moves a record into a directory or to a new path, and returns where it is then.
func (a *App) Move(by score.Actor, from, to string) (string, error) {
	if info, _ := a.Score.Stat(to); info.Dir {
		to = path.Join(to, path.Base(from))
	}
	if from == to { // success would tell the loser of a race that it had the claim
		return to, fmt.Errorf("%s is there already", from)
	}
	return to, a.Score.Rename(by, from, to, false)
}
