// Package steps carries out the queue's orders, as the jobs rt:land-merge, -check, -move and -wait.
//
// A job's data is a queue.Order and the queue that it is for, and its result a queue.Result. Any step may be cut off
// and taken again, so each asks git how things stand.
package steps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/worktree"
	"ragtime/cmd/work"
	"ragtime/cmd/work/queue"
	"ragtime/cmd/work/task"
	"ragtime/rules/jobs"
	"ragtime/term"
)

type service struct {
	*work.Service
	// slowUntil has, for a remote's branch whose last fetch was slow or failed, the time until which no task waits for another.
	slowUntil sync.Map
}

// Register gives a server's jobs the steps, and its work the targets on remotes.
func Register(w *work.Service) {
	s := &service{Service: w}
	w.Upstream = s.upstream
	s.handle(queue.Merge, (*step).merge)
	s.handle(queue.Check, (*step).check)
	s.handle(queue.Move, (*step).move)
	w.Jobs.Handle("land-"+string(queue.Wait), s.wait)
}

// A request is a job's data.
type request struct {
	queue.Order
	work.Route
	Project string `json:"project"`
	Place   place  `json:"place"` // as the last merge found it
}

// A place is the branch that a queue's route leads to.
type place struct {
	Name   string `json:"name"`
	Remote string `json:"remote,omitempty"`
	Branch string `json:"branch"`
}

// A result is a job's.
type result struct {
	queue.Result
	Place place    `json:"place,omitzero"`
	Notes []string `json:"notes,omitempty"`
}

// A step is one run of a job.
type step struct {
	request
	service *service
	job     *jobs.Running
	project *work.Project
	repo    *worktree.Project // set by open
	target  target            // set by findTarget
	notes   []string          // for the human
}

func (s *service) begin(job *jobs.Running) (*step, error) {
	st := &step{service: s, job: job}
	data, err := json.Marshal(job.Data)
	if err = cmp.Or(err, json.Unmarshal(data, &st.request)); err == nil && st.N == 0 {
		err = errors.New("this step takes an order from queue.step: see `rt rules show builtin:landing-queue`")
	}
	if err == nil {
		st.project = s.Project(st.Project)
	}
	return st, err
}

func (s *service) handle(name queue.Step, take func(*step, context.Context) (result, error)) {
	s.Jobs.Handle("land-"+string(name), func(ctx context.Context, job *jobs.Running) error {
		st, err := s.begin(job)
		if err != nil {
			return err
		}
		r, err := take(st, ctx)
		if err != nil && ctx.Err() != nil {
			return err
		} else if err != nil {
			r.Trouble = term.SafeLine(strings.Join(strings.Fields(err.Error()), " "))
			fmt.Fprintln(job, r.Trouble)
		}
		r.Notes = st.notes
		job.Result = r
		return nil
	})
}

// open finds the repository.
func (st *step) open(ctx context.Context) (err error) {
	st.repo, err = st.project.Open(ctx)
	return err
}

// findTarget follows open. The tip of a remote's branch is as it was last fetched.
func (st *step) findTarget(ctx context.Context) (at place, tip string, err error) {
	t, err := st.project.Target(ctx, st.repo, st.Route, st.Via == work.ViaLocal)
	if st.target = (local{st.repo.Git, t.Branch}); t.Remote != "" {
		settings, _ := st.project.Settings() // with a problem, there is no branch to follow
		st.target = remote{st.service, st.repo.Git, git.RemoteBranch{Remote: t.Remote, Branch: t.Branch}, settings.Branch, st.job}
	}
	return place{t.Name(), t.Remote, t.Branch}, t.Tip, err
}

// task returns a part's task. If that has changed since, this job is being cancelled.
func (st *step) task(part queue.Part) (task.Task, error) {
	t, _, err := task.Get(st.service.Score, part.ID)
	if err == nil && (t.Commit != part.Commit || t.Landing == nil) {
		err = fmt.Errorf("task %s has left the queue", part.ID)
	}
	return t, err
}

// clearUp follows a landing. What it fails to do does no harm.
func (st *step) clearUp(ctx context.Context, parts ...queue.Part) {
	var tasks []task.Task
	for _, part := range parts {
		if t, err := st.task(part); err == nil {
			tasks = append(tasks, t)
		}
	}
	notes, err := work.Landed(ctx, st.repo, tasks...)
	if st.notes = append(st.notes, notes...); err != nil {
		fmt.Fprintln(st.job, err)
	}
}

// changedPaths returns, for each of the merged parts, the files that it changes.
func (st *step) changedPaths(ctx context.Context) (map[string][]string, error) {
	paths, parent := map[string][]string{}, st.Tip
	for _, part := range st.Parts {
		changed, err := st.repo.Git.ChangedPaths(ctx, parent, part.Merged)
		if err != nil {
			return nil, err
		}
		paths[part.ID], parent = changed, part.Merged
	}
	return paths, nil
}

// isGone reports whether git has pruned a commit.
func isGone(ctx context.Context, repo git.Repo, commit string) bool {
	found, unread := repo.Resolve(ctx, commit)
	return found == "" && unread == nil
}
