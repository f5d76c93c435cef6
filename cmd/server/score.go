package server

import (
	"ragtime/cmd/app"
	"ragtime/score"
	"ragtime/score/fuse"
)

// startScore opens the database. The tree stays empty until the rules declare it.
func startScore(a *app.App) (stop func(), err error) {
	a.Score, err = score.Open(score.Options{Database: a.Home.Database(), Unsaved: a.Home.Path("unsaved"), Log: a.Log})
	if err != nil {
		return nil, err
	}
	a.Mount = fuse.New(fuse.Options{Dir: a.Home.Mount(), Score: a.Score, Actor: a.MountActors(), Log: a.Log})
	retain := func() {
		keep := a.Config.Get().Retention
		a.Score.SetRetention(int64(keep.Changes), int64(keep.HistoryMB)<<20)
	}
	retain()
	unwatch := a.Config.Watch(retain)
	return func() {
		unwatch()
		if err := a.Score.Close(); err != nil {
			a.Log.Error("cannot close the database", "error", err)
		}
	}, nil
}

// startMount never fails: all else works without FUSE, and the status says why there is no mount.
func startMount(a *app.App) (stop func(), err error) {
	if err := a.Mount.Mount(); err != nil {
		a.Log.Warn("not mounted", "error", err)
	}
	return func() {
		if err := a.Mount.Unmount(); err != nil {
			a.Log.Error("cannot unmount", "error", err)
		}
	}, nil
}
