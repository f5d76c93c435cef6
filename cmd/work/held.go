package work

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/term/rescue"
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
	refs := &folderWatch{changed: changed}
	end := s.loop("looking at the targets of held work", changed, func(ctx context.Context) (<-chan time.Time, error) {
		return s.release(ctx, refs)
	})
	return func() { unwatch(); end(); refs.close() }
}

func (s *Service) release(ctx context.Context, refs *folderWatch) (wake <-chan time.Time, err error) {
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
	if len(waiting) == 0 {
		refs.close()
		return nil, err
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
		refs.add(filepath.Dir(filepath.Join(repo.Git.CommonDir, target.Ref)), filepath.Join(repo.Git.CommonDir, "reftable"))
		for _, t := range tasks {
			if t.Landing.Tip != target.Tip {
				_, failed := p.Ask("land-task", score.Object{"id": t.ID})
				err = errors.Join(err, failed)
			}
		}
	}
	return time.After(time.Minute), err // not every filesystem tells of changes
}

// folderWatch raises a signal when something changes in some folders.
type folderWatch struct {
	changed watch.Signal
	watcher *fsnotify.Watcher
}

// add passes over what cannot be watched. A folder that is new counts as changed.
func (f *folderWatch) add(folders ...string) {
	if f.watcher == nil {
		watcher, err := fsnotify.NewWatcher()
		if f.watcher = watcher; err != nil {
			return
		}
		rescue.Go("the watcher of a target", func() {
			for open := true; open; f.changed.Raise() {
				select {
				case _, open = <-watcher.Events:
				case _, open = <-watcher.Errors: // events were lost
				}
			}
		})
	}
	for _, folder := range folders {
		if !slices.Contains(f.watcher.WatchList(), folder) && f.watcher.Add(folder) == nil {
			f.changed.Raise()
		}
	}
}

func (f *folderWatch) close() {
	if f.watcher != nil {
		f.watcher.Close()
		f.watcher = nil
	}
}
