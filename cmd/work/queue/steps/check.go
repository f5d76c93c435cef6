package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"ragtime/cmd/work/check"
)

// searched is how much of the end of a log is searched for the names of files.
const searched = 256 << 10

// check runs the check on a batch. If that fails, it looks in the log for the tasks that may be the cause.
func (st *step) check(ctx context.Context) (r result, err error) {
	settings, err := st.project.Settings()
	if err != nil {
		return r, err
	}
	req := check.RequestFor(settings, st.Head, st.Slot)
	if req.Fresh = st.Fresh; st.Limit > 0 {
		req.Timeout = min(req.Timeout, time.Duration(st.Limit)*time.Millisecond)
	}
	checked := check.Run(ctx, st.job, st.project, req)
	r.Passed, r.TimedOut, r.Took = checked.Verdict == check.Passed, checked.Verdict == check.TimedOut, checked.Took.Milliseconds()
	if checked.Verdict == check.CannotRun {
		return r, errors.New(checked.Why)
	}
	if !r.Passed && len(st.Parts) > 1 {
		if r.Named, err = st.named(ctx); err != nil { // the queue then only takes longer
			fmt.Fprintln(st.job, err)
		}
	}
	return r, nil
}

func (st *step) named(ctx context.Context) (ids []string, err error) {
	if err := st.open(ctx); err != nil {
		return nil, err
	}
	paths, err := st.changedPaths(ctx)
	if err != nil {
		return nil, err
	}
	log := st.service.Jobs.Log(st.job.ID)
	text, err := io.ReadAll(io.NewSectionReader(log, max(0, log.Size()-searched), searched))
	return namedIn(string(text), paths), err
}
