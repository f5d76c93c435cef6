package app

import (
	"errors"
	"maps"

	"ragtime/cmd/repo/project"
	"ragtime/score"
	"ragtime/score/store"
)

// UseProject puts the project that dir is in to use. Its files are those of the checkout that the human was last in.
func (a *App) UseProject(by score.Actor, dir string) project.Place {
	place := project.At(a.Home, dir)
	if place.Former != "" {
		if _, err := a.MoveProject(score.Actor{Name: score.Human}, place.Former, place.Root); err != nil {
			a.Log.Error("cannot join a project's former root to it", "former", place.Former, "error", err)
		}
	}
	if files := place.Files(a.Home); files != "" && by.Name == score.Human {
		a.Rules.UseFrom(place.Root, files)
	}
	a.Rules.Use(place.Root)
	return place
}

// MoveProject gives a project the trust and the tasks that it had under a former root, and counts the tasks.
func (a *App) MoveProject(by score.Actor, former, root string) (moved int, err error) {
	if err := a.Rules.Move(former, root); err != nil {
		return 0, err
	}
	tasks, err := a.Score.Query("tasks", score.Query{Where: score.Filter{"project": former}})
	for _, task := range tasks {
		fields := maps.Clone(task.Data)
		fields["project"] = root
		body, failed := store.Encode(fields)
		if failed == nil {
			failed = a.Score.WriteFile(by, a.Score.PathOf(task), body)
		}
		if err = errors.Join(err, failed); failed == nil {
			moved++
		}
	}
	return moved, err
}
