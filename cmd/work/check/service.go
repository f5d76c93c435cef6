package check

import (
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/work"
	"ragtime/cmd/work/check/risk"
	"ragtime/rules/jobs"
	"ragtime/term/confine"
)

// setupJob takes a command line after its name.
const setupJob = "confined-setup"

// Supply gives the service what it asks of checks.
func Supply(s *work.Service) {
	s.Facts = risk.Measure
	s.RunConfined = func(ctx context.Context, p *work.Project, spec jobs.Spec) (jobs.Result, error) {
		if settings, err := p.Settings(); err != nil || settings.Confined() {
			spec.Command, spec.Project = append([]string{"rt:" + setupJob}, spec.Command...), p.Root()
		}
		return s.Jobs.Run(ctx, spec)
	}
	s.Jobs.Handle(setupJob, func(ctx context.Context, job *jobs.Running) error {
		return setUpWorktree(ctx, job, s.Project(job.Project))
	})
}

// setUpWorktree runs an agent's setup, confined to its worktree.
func setUpWorktree(ctx context.Context, job *jobs.Running, p *work.Project) (err error) {
	settings, _ := p.Settings() // those that do not count allow nothing
	r := &run{Request: RequestFor(settings, "", 0), job: job, home: p.Home(), env: job.Environment(), dir: job.Dir}
	if _, err := Confinement(ctx); err != nil {
		return err
	}
	if r.repo, err = p.Open(ctx); err != nil {
		return err
	}
	for _, w := range r.repo.Git.Worktrees() {
		if confine.Within(job.Dir, w.Dir) && len(w.Dir) > len(r.top) {
			r.top = w.Dir
		}
	}
	if r.top == "" {
		return fmt.Errorf("%s is in no worktree of %s", job.Dir, p.Root())
	}
	r.listPrivate(ctx)
	err = r.exec(ctx, script{name: "setup", argv: job.Command[1:], timeout: jobs.DefaultTimeout, confined: true, logins: true})
	return errors.Join(err, removeTemporary(r.top))
}
