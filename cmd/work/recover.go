package work

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// recoverCheckouts finishes or undoes each move of a user's checkout that the last server's end has cut off.
// Until then its index stays locked, whether or not the task is still in the queue.
func (s *Service) recoverCheckouts(ctx context.Context) (again <-chan time.Time, err error) {
	s.mu.Lock()
	projects := slices.Collect(maps.Values(s.projects))
	s.mu.Unlock()
	for _, p := range projects {
		if repo, noRepository := p.Open(ctx); noRepository == nil {
			err = errors.Join(err, repo.Git.Recover(ctx))
		}
	}
	if err != nil {
		again = time.After(10 * time.Second)
	}
	return again, err
}
