// Package landing takes the steps in git that bring a task's work to its target branch.
//
// What to do next is for the rules in assets/rules/landing-*.yaml, which run each step as a job:
// rt:land-start and -save for a task's branch, and rt:land-merge, -check, -move and -wait for the
// queue. A job's data is the step's request, and its result the answer. Any step may be cut off
// and taken again, so each asks git how things stand.
package landing

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"sync"

	"ragtime/cmd/home"
	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/rules/jobs"
	"ragtime/score"
	"ragtime/term"
)

// DefaultTarget is where tasks land if the team file names no branch.
const DefaultTarget = "rt/landed"

// BranchOf names a task's branch.
func BranchOf(id string) string { return "rt/task/" + git.Escape(id) }

// Options are what a Service works with.
type Options struct {
	Home  home.Home
	Score *score.Score
	Jobs  *jobs.Runner
	Env   []string // for git
}

// Service is landing in one server.
type Service struct {
	Options
	envs sync.Map // for each project's root, the environment of the human's last `rt up` there
}

// New gives the jobs their steps, and makes a claim or a finish through the tree wait for its own.
func New(o Options) *Service {
	s := &Service{Options: o}
	handle(s, "start", start)
	handle(s, "save", save)
	handle(s, "gather", gather)
	handle(s, "park", park)
	handle(s, "merge", merge)
	handle(s, "check", check)
	handle(s, "move", move)
	handle(s, "clear", clearQueue)
	o.Jobs.Handle("land-wait", s.wait)
	o.Score.SetAwait(s.awaitFileOperation)
	return s
}

// UseEnv has a project's setup and check run with the human's variables, until the server stops.
func (s *Service) UseEnv(root string, env []string) {
	s.envs.Store(root, slices.DeleteFunc(git.WithoutRepoVars(env), func(entry string) bool { return strings.HasPrefix(entry, "RAGTIME_") }))
}

// place is the part of every request that says where it is about.
type place struct {
	Project string `json:"project"`
	Folder  string `json:"folder"` // the project in the user's checkout, if known
	Target  string `json:"target"`
}

// A step is one run of a job.
type step struct {
	*worktree.Project
	ctx    context.Context
	job    *jobs.Running
	env    []string
	target string
	notes  []string // for the human
}

// begin opens the project that a job is about.
func (s *Service) begin(ctx context.Context, job *jobs.Running) (st *step, err error) {
	var at place
	if err := convert(job.Data, &at); err != nil {
		return nil, err
	}
	if _, err := os.Stat(at.Folder); err != nil || project.Of(s.Home, at.Folder) != at.Project {
		at.Folder = at.Project
	}
	st = &step{ctx: ctx, job: job, target: at.Target}
	if env, ok := s.envs.Load(at.Project); ok {
		st.env = env.([]string)
	}
	st.Project, err = worktree.Open(ctx, s.Home, at.Folder, slices.Concat(s.Env, st.env))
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

// convert copies a value into another type by way of JSON.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	return cmp.Or(err, json.Unmarshal(data, to))
}

// exec runs a program of the user's as part of the job.
func (st *step) exec(ctx context.Context, argv []string, dir string, env []string) error {
	return st.job.Exec(ctx, argv, dir, slices.Concat(st.env, env))
}

func some(names []string) string { return term.Some(names, 10) }
