package team

import (
	"context"
	"os"
	"strings"
	"sync"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/repo/worktree"
	"ragtime/term/rescue"
	"ragtime/term/watch"
)

// discardsPrefix starts the name of a blob for each checkout that may have discarded work. The rest is its folder.
const discardsPrefix = "discards/"

// expiring keeps a checkout from being forgotten, as having no discarded work, just as it gains some.
var expiring sync.Mutex

func watchDiscards(a *app.App, folder string) error {
	expiring.Lock()
	defer expiring.Unlock()
	defer a.Discarded.Raise()
	return a.Score.SetBlob(discardsPrefix+folder, []byte("{}"))
}

// StartExpiry is the part of the server that deletes discarded work when its retention ends.
func StartExpiry(a *app.App) (stop func(), err error) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	a.Discarded = watch.NewSignal()
	unwatch := a.Config.Watch(a.Discarded.Raise)
	rescue.Go("expiring discarded work", func() {
		defer close(done)
		for {
			var due <-chan time.Time
			if next := expire(ctx, a); !next.IsZero() {
				due = time.After(time.Until(next))
			}
			select {
			case <-due:
			case <-a.Discarded:
			case <-ctx.Done():
				return
			}
		}
	})
	return func() { unwatch(); cancel(); <-done }, nil
}

// expire deletes what is due, and returns when more will be, or zero.
func expire(ctx context.Context, a *app.App) (next time.Time) {
	expiring.Lock()
	defer expiring.Unlock()
	checkouts, _ := a.Score.Blobs(discardsPrefix) // if they cannot be read, the work is only kept longer
	for blob := range checkouts {
		folder := strings.TrimPrefix(blob, discardsPrefix)
		var due []time.Time
		repo, err := worktree.Open(ctx, a.Home, folder, os.Environ())
		if err == nil {
			due, err = repo.Expire(ctx, a.Config.Get().Retention.ExitedFor)
		}
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			a.Log.Warn("expire discarded work", "project", folder, "error", err)
		}
		if len(due) == 0 {
			_ = a.Score.SetBlob(blob, nil) // if it stays, it is looked at once more
		}
		for _, end := range due {
			if next.IsZero() || end.Before(next) {
				next = end
			}
		}
	}
	return next
}
