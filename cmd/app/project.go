package app

import (
	"ragtime/cmd/repo/project"
	"ragtime/score"
)

// UseProject puts the project that dir is in to use.
func (a *App) UseProject(by score.Actor, dir string) project.Place {
	if place := project.At(a.Home, dir); place.Former != "" {
		if _, err := a.Work.Move(score.Actor{Name: score.Human}, place.Former, place.Root); err != nil {
			a.Log.Error("cannot join a project's former root to it", "former", place.Former, "error", err)
		}
	}
	return a.Work.Locate(by, dir)
}
