package team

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
	"ragtime/rules/yamlfile"
	"ragtime/term"
)

// worktrees opens the project's repository, once for the call.
func (s *site) worktrees() (_ *worktree.Project, err error) {
	if s.repo == nil {
		s.repo, err = worktree.Open(s.Context, s.Home, s.place.Dir(), s.Caller.Env)
	}
	return s.repo, err
}

// CheckWorktrees says why the project can have no worktrees.
func (s *site) CheckWorktrees() error {
	repo, err := s.worktrees()
	if err == nil {
		_, err = repo.Head(s.Context)
	}
	return err
}

// setup runs a script as a job, in the caller's environment.
func (s *site) setup(script string, say func(string)) worktree.Setup {
	run := func(ctx context.Context, argv []string, dir string, env []string) error {
		job, err := s.App.Jobs.Run(ctx, jobs.Spec{Command: argv, Dir: dir, Project: s.root, Env: append(git.WithoutRepoVars(s.Caller.Env), env...)})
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

// tidy deletes what crashes have left, and has the project's discarded work deleted when it is due.
func (s *site) tidy(ctx context.Context) error {
	return errors.Join(watchDiscards(s.App, s.repo.Folder()), s.repo.Sweep(ctx))
}

func (s *site) sayLeft(folder string) {
	if folder != "" {
		s.say("some of its files cannot be deleted, and are now in %s", folder)
	}
}

// setupScript returns the team file's setup for worktrees outside the team. Only a file that has one needs trust.
func (s *site) setupScript() (string, error) {
	path := s.teamFile()
	resolved := project.Resolve(s.Home, path)
	if resolved == "" {
		return "", nil
	}
	read := func(data []byte, err error) (string, error) {
		if err != nil {
			return "", err
		}
		file, err := Parse(path, data, anyMachine{})
		return cmp.Or(file.memberSetup(), file.Land.Setup), err
	}
	if script, err := read(yamlfile.Read(resolved)); script == "" {
		return "", err
	}
	return read(s.App.Rules.TeamFile(s.root))
}

// anyMachine lets a team file be read though its agents could not start here.
type anyMachine struct{}

func (anyMachine) CanRun(string) bool       { return true }
func (anyMachine) ReportsCost(string) bool  { return true }
func (anyMachine) CheckWorktrees() error    { return nil }
func (anyMachine) CheckTarget(string) error { return nil }
