package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"ragtime/cmd/repo/git"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/repo/worktree"
	"ragtime/rules/jobs"
	"ragtime/term"
)

// Checkout is a project's repository as one caller has it open, to make or remove worktrees.
type Checkout struct {
	Project *Project
	Place   project.Place
	Repo    *worktree.Project

	service *Service
	by      Caller
}

// Open opens the repository of the project that dir is in.
func (s *Service) Open(ctx context.Context, by Caller, dir string) (c *Checkout, err error) {
	c = &Checkout{service: s, by: by}
	if c.Project, c.Place, err = s.ProjectAt(by.Actor, dir); err == nil {
		c.Repo, err = worktree.Open(ctx, s.Home, c.Place.Dir(), s.gitEnv(by))
	}
	return c, err
}

// openToStart is Open for a command that starts work. The settings are read while git looks for the repository.
func (s *Service) openToStart(ctx context.Context, by Caller, dir string) (*Checkout, error) {
	opened := git.InBackground(ctx, func(ctx context.Context) (*Checkout, error) { return s.Open(ctx, by, dir) })
	if p, _, err := s.ProjectAt(by.Actor, dir); err == nil {
		_, _ = p.Attend(by) // `rt land` names a problem
	}
	return opened()
}

// Setup runs a script on the user's own commit, as a job in the caller's environment.
func (c *Checkout) Setup(script string, say func(string)) worktree.Setup {
	return c.setupBy(c.service.Jobs.Run, script, say)
}

// StartSetup is Setup for a worktree in which work starts: at from, if that is not "", or else on a target that is a remote's.
func (c *Checkout) StartSetup(ctx context.Context, script, from string, say func(string)) (setup worktree.Setup, err error) {
	var start string
	if settings, _ := c.Project.Settings(); from != "" {
		if start, err = c.Repo.Git.Resolve(ctx, from); start == "" {
			return setup, cmp.Or(err, fmt.Errorf("git knows no commit %q to start from: if it is a remote's, fetch it first", from))
		}
	} else if settings.Upstream() {
		target, err := c.Project.Target(ctx, c.Repo, Route{}, true)
		if start = target.Tip; err != nil {
			return setup, err
		}
	}
	setup = c.Setup(script, say)
	if start != "" && script != "" {
		if own, err := c.Repo.Git.IsAncestor(ctx, start, "HEAD"); err != nil {
			return setup, err
		} else if !own {
			setup = c.setupBy(c.runConfined, script, say)
		}
	}
	setup.Start = start
	return setup, nil
}

func (c *Checkout) runConfined(ctx context.Context, spec jobs.Spec) (jobs.Result, error) {
	if c.service.RunConfined == nil {
		return jobs.Result{}, errors.New("this server cannot confine a setup on a commit that is not yours")
	}
	return c.service.RunConfined(ctx, c.Project, spec)
}

func (c *Checkout) setupBy(runJob func(context.Context, jobs.Spec) (jobs.Result, error), script string, say func(string)) worktree.Setup {
	run := func(ctx context.Context, argv []string, dir string, env []string) error {
		job, err := runJob(ctx, jobs.Spec{Command: argv, Dir: dir, Project: c.Repo.Root, Env: append(git.WithoutRepoVars(c.by.Env), env...)})
		if err != nil || job.Outcome == jobs.OK {
			return err
		}
		how := string(job.Outcome)
		if job.Status > 0 {
			how = fmt.Sprint("exit status ", job.Status)
		}
		return fmt.Errorf("setup failed (%s); to read all of its output: rt fs cat jobs/%s/output.log%s", how, job.ID, term.SafeText(lastLines(job.Output)))
	}
	return worktree.Setup{Script: script, Run: run, Say: say}
}

// lastLines returns the end of some output, each line indented on a line of its own.
func lastLines(output string) (text string) {
	const shown = 15
	lines := strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines[max(0, len(lines)-shown):] {
		text += "\n    " + line
	}
	return text
}

// Tidy deletes what crashes have left, and has the project's discarded work deleted when it is due.
func (c *Checkout) Tidy(ctx context.Context) error {
	return errors.Join(c.service.watchDiscards(c.Repo.Folder()), c.Repo.Sweep(ctx))
}
