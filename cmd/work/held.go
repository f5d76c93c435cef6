package work

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/term/watch"
)

// startReleasing has a task that is held for others' commits saved again whenever its target moves, which may end the hold.
func (s *Service) startReleasing() (stop func()) {
	changed := watch.NewSignal()
	unwatch := s.Score.Watch(func(n score.Changes) {
		if slices.ContainsFunc(n.Entries, func(e score.Entry) bool {
			return e.Key.Table == task.Table && (e.After["held"] != nil || e.Before["held"] != nil)
		}) {
			changed.Raise()
		}
	})
	var watched []string
	stopWatching := func() {}
	end := s.loop("looking at the targets of held work", changed, func(ctx context.Context) (wake <-chan time.Time, err error) {
		folders, err := s.release(ctx)
		if slices.Sort(folders); !slices.Equal(folders, watched) {
			stopWatching()
			watched, stopWatching = folders, WatchPaths(folders, changed)
			changed.Raise() // a target may have moved before it was watched
		}
		if folders != nil || err != nil {
			wake = time.After(time.Minute) // not every filesystem tells of changes
		}
		return wake, err
	})
	return func() { unwatch(); end(); stopWatching() }
}

// release returns the folders in which git keeps those targets.
func (s *Service) release(ctx context.Context) (folders []string, err error) {
	records, err := s.Score.Query(task.Table, score.Query{Where: score.Filter{"state": task.Review}})
	type route struct {
		project string
		Route
	}
	waiting := map[route][]task.Task{}
	for _, r := range records {
		if t := task.Of(r.Data); t.Landing != nil && len(t.Held) > 0 && len(t.Landing.Others) > 0 && !t.Busy() {
			key := route{t.Project, RouteOf(t)}
			waiting[key] = append(waiting[key], t)
		}
	}
	for key, tasks := range waiting {
		p := s.Project(key.project)
		repo, failed := p.Open(ctx)
		var target Target
		if failed == nil {
			target, failed = p.Target(ctx, repo, key.Route, false)
		}
		if err = errors.Join(err, failed); failed != nil {
			continue
		}
		folders = append(folders, filepath.Dir(filepath.Join(repo.Git.CommonDir, target.Ref)), filepath.Join(repo.Git.CommonDir, "reftable"))
		for _, t := range tasks {
			if t.Landing.Tip != target.Tip {
				_, failed := p.Ask("land-task", score.Object{"id": t.ID})
				err = errors.Join(err, failed)
			}
		}
	}
	return folders, err
}

// WatchPaths raises a signal when a file changes, or an entry of a folder comes or goes.
// It only logs what cannot be watched, so its caller must also look unprompted.
func WatchPaths(paths []string, changed watch.Signal) (stop func()) {
	if stop = func() {}; len(paths) == 0 {
		return stop
	}
	files, err := watch.NewFiles(0, changed.Raise)
	if err == nil {
		stop, err = files.Close, files.Follow(paths, nil)
	}
	if err != nil {
		slog.Warn("a change in a repository will be noticed late", "error", err)
	}
	return stop
}
