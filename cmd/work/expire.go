package work

import (
	"context"
	"errors"
	"strings"
	"time"

	"ragtime/cmd/repo/worktree"
)

// discardsPrefix starts the name of a blob for each checkout that may have discarded work. The rest is its folder.
const discardsPrefix = "discards/"

func (s *Service) watchDiscards(folder string) error {
	s.expiring.Lock()
	defer s.expiring.Unlock()
	defer s.ReviewDiscards()
	return s.Score.SetBlob(discardsPrefix+folder, []byte("{}"))
}

// ReviewDiscards has the discarded work looked at again, as when its retention has changed.
func (s *Service) ReviewDiscards() { s.discarded.Raise() }

// expire deletes the discarded work that is due, and returns when more will be.
func (s *Service) expire(ctx context.Context) (wake <-chan time.Time, err error) {
	s.expiring.Lock()
	defer s.expiring.Unlock()
	var next time.Time
	checkouts, err := s.Score.Blobs(discardsPrefix)
	for blob := range checkouts {
		var due []time.Time
		repo, failed := worktree.Open(ctx, s.Home, strings.TrimPrefix(blob, discardsPrefix), s.Env)
		if failed == nil {
			due, failed = repo.Expire(ctx, s.KeepDiscarded())
		}
		if err = errors.Join(err, failed); ctx.Err() != nil {
			break
		}
		if len(due) == 0 {
			err = errors.Join(err, s.Score.SetBlob(blob, nil))
		}
		for _, end := range due {
			if next.IsZero() || end.Before(next) {
				next = end
			}
		}
	}
	if !next.IsZero() {
		wake = time.After(time.Until(next))
	}
	return wake, err
}
