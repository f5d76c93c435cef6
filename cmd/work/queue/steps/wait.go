package steps

import (
	"context"
	"time"

	"ragtime/cmd/work"
	"ragtime/cmd/work/queue"
	"ragtime/rules/jobs"
	"ragtime/term/watch"
)

// wait returns when what held the queue up may have changed. It outlasts a repository that git cannot read and a
// target that is missing, or the queue would try again and again without a pause.
func (s *service) wait(ctx context.Context, job *jobs.Running) error {
	job.Idle()
	st, err := s.begin(job)
	if err != nil {
		return err
	}
	opens := func() bool {
		err := st.open(ctx)
		if err == nil {
			_, _, err = st.findTarget(ctx)
		}
		return err == nil
	}
	switch {
	case opens():
		job.Result = queue.Result{Tip: st.target.wait(ctx, st.Order)}
	case st.Via == work.ViaLocal || st.Pause == 0:
		until(ctx, nil, 100*time.Millisecond, opens)
	default: // each look would be a fetch
		<-ctx.Done()
	}
	return ctx.Err()
}

// until looks again whenever something changes at the paths. Not every filesystem says so, so it also
// looks unprompted, ever less often.
func until(ctx context.Context, paths []string, pause time.Duration, holds func() bool) {
	changed := watch.NewSignal()
	defer work.WatchPaths(paths, changed)()
	for ; ctx.Err() == nil; pause = min(2*pause, time.Minute) {
		began := time.Now()
		if holds() {
			break
		}
		// However busy they are, looking takes a small share of the time.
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
}
