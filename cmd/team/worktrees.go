package team

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"ragtime/cmd/git"
	"ragtime/cmd/worktree"
	"ragtime/term"
)

// worktrees opens the project's repository, once for the call.
func (s *site) worktrees() (_ *worktree.Project, err error) {
	if s.repo == nil {
		s.repo, err = worktree.Open(s.Context, s.Home, s.dir(), s.Caller.Env)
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

// setup runs a script in the caller's environment.
func (s *site) setup(script string, say func(string)) worktree.Setup {
	run := func(ctx context.Context, argv []string, dir string, env []string) error {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir, cmd.Env = dir, append(git.Unbound(s.Caller.Env), env...)
		if out, err := cmd.CombinedOutput(); err != nil {
			return errors.New(term.SafeText(fmt.Sprintf("setup failed (%v)%s", err, lastLines(string(out)))))
		}
		return nil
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

// tidy deletes the discarded work that retention no longer covers, and what crashes have left.
func (s *site) tidy() error {
	return errors.Join(s.repo.Expire(s.Context, s.App.Config.Get().Retention.ExitedFor), s.repo.Sweep(s.Context))
}

func (s *site) sayLeft(folder string) {
	if folder != "" {
		s.say("some of its files cannot be deleted, and are now in %s", folder)
	}
}
