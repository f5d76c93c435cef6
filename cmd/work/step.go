package work

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"ragtime/cmd/repo/worktree"
	"ragtime/rules/jobs"
)

// place is the part of every step's request that says where it is about.
type place struct {
	Project string `json:"project"`
}

// A step is one run of a job.
type step struct {
	*worktree.Project
	project *Project
	ctx     context.Context
	notes   []string // for the human
}

// begin opens the project that a job is about.
func (s *Service) begin(ctx context.Context, job *jobs.Running) (st *step, err error) {
	var at place
	if err := convert(job.Data, &at); err != nil {
		return nil, err
	}
	st = &step{project: s.Project(at.Project), ctx: ctx}
	st.Project, err = st.project.Open(ctx)
	return st, err
}

func handle[Request, Result any](s *Service, name string, take func(*step, Request) (Result, error)) {
	s.Jobs.Handle("land-"+name, func(ctx context.Context, job *jobs.Running) error {
		var request Request
		st, err := s.begin(ctx, job)
		if err := cmp.Or(err, convert(job.Data, &request)); err != nil {
			return err
		}
		result, err := take(st, request)
		if err == nil {
			job.Result = result
		}
		return err
	})
}

// inTurn takes a step after those that the rules have asked for in the same queue of jobs.
func (s *Service) inTurn(ctx context.Context, name, queue string, request, answer any) error {
	result, err := s.Jobs.Run(ctx, jobs.Spec{Command: []string{"rt:land-" + name}, Queue: queue, Data: request})
	if err != nil {
		return err
	}
	if result.Outcome != jobs.OK {
		return errors.New(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(result.Output), "[ragtime: "), "]"))
	}
	return convert(result.Value, answer)
}

// convert copies a value into another type by way of JSON.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	return cmp.Or(err, json.Unmarshal(data, to))
}
