package work

import (
	"cmp"
	"context"
	"time"

	"github.com/fsnotify/fsnotify"

	"ragtime/cmd/repo/git"
	"ragtime/rules/jobs"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

type waitRequest struct {
	Tip         *string // nil for wherever the target is now
	Head        string  // what could not land
	Fingerprint string  // of the checkout that was in its way
}

// wait returns when the target has moved or, given a fingerprint, when its checkout has changed. It
// outlasts a repository that git cannot read, or the queue would try again and again without a pause.
func (s *Service) wait(ctx context.Context, job *jobs.Running) error {
	var req waitRequest
	st, err := s.begin(ctx, job)
	if cmp.Or(err, convert(job.Data, &req)) != nil {
		return until(ctx, nil, func() bool {
			_, err := s.begin(ctx, job)
			return err == nil
		})
	}
	return until(ctx, st.Git.FoldersToWatch(ctx, st.target, req.Head), func() bool {
		tip, err := st.Git.Resolve(ctx, git.Heads+st.target)
		if err != nil {
			return false
		}
		req.Tip = cmp.Or(req.Tip, &tip)
		return tip != *req.Tip || req.Fingerprint != "" && st.Git.Fingerprint(ctx, st.target) != req.Fingerprint
	})
}

// until looks again whenever something changes in the folders. Not every filesystem says so, so it also
// looks unprompted, ever less often.
func until(ctx context.Context, folders []string, holds func() bool) error {
	changed, stop := watchFolders(folders)
	defer stop()
	for pause := 100 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, time.Minute) {
		began := time.Now()
		if holds() {
			break
		}
		// However busy the folders are, looking takes a small share of the time.
		rested := time.After(5 * time.Since(began))
		select {
		case <-changed:
		case <-time.After(pause):
		case <-ctx.Done():
		}
		select {
		case <-rested:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// watchFolders passes over what cannot be watched.
func watchFolders(folders []string) (changed watch.Signal, stop func()) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, func() {}
	}
	for _, folder := range folders {
		_ = watcher.Add(folder)
	}
	changed = watch.NewSignal()
	rescue.Go("the watcher of a checkout", func() {
		for open := true; open; changed.Raise() {
			select {
			case _, open = <-watcher.Events:
			case _, open = <-watcher.Errors: // events were lost
			}
		}
	})
	return changed, func() { watcher.Close() }
}
