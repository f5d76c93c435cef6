package app

import (
	"ragtime/cmd/repo/project"
	"ragtime/score"
)

// UseProject puts the project that dir is in to use.
func (a *App) UseProject(by score.Actor, dir string) project.Place { return a.Work.Locate(by, dir) }
