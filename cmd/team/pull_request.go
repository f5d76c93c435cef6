package team

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/git"
	"ragtime/rules/jobs"
	"ragtime/score"
	"ragtime/term"
)

// PullRequest pushes the work in a worktree, and has gh open a pull request for it unless there is one.
func PullRequest(call *command.Call, name, title string) error {
	if call.Actor.Name != score.Human { // it would run outside the agent's sandbox
		return fmt.Errorf("only the human has Ragtime push, and this is the session %s", call.Actor.Name)
	}
	s, tree, err := worktreeNamed(call, name)
	if err != nil {
		return err
	}
	if !s.CanRun("gh") {
		return errors.New("a pull request needs GitHub's gh: install it, and run `gh auth login`")
	}
	tree.Title = cmp.Or(title, tree.Title)
	pushed, err := tree.Push(s.Context)
	if err != nil {
		return errors.New(term.SafeText(err.Error()))
	}
	s.say("pushed %s to %s", pushed.Branch, pushed.Remote)

	var body string
	if len(pushed.Subjects) > 1 {
		title, body = tree.Title, "- "+strings.Join(pushed.Subjects[:min(len(pushed.Subjects), 100)], "\n- ")
	}
	title = cmp.Or(title, pushed.Subjects[0])
	argv := []string{"gh", "pr", "create", "--head=" + tree.GitHubName(s.Context, pushed), "--title=" + term.Summary(title), "--body=" + body}
	if pushed.Onto != "" {
		argv = append(argv, "--base="+pushed.Onto)
	}
	job, err := s.App.Jobs.Run(s.Context, jobs.Spec{
		Command: argv, Dir: s.repo.Git.Dir, Project: s.root, Timeout: 2 * time.Minute,
		Env: append(git.WithoutRepoVars(s.Caller.Env), "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1"),
	})
	url := regexp.MustCompile(`(?m)^https?://\S+/pull/\d+`).FindString(job.Output)
	switch {
	case err != nil:
		return err
	case job.Outcome == jobs.OK:
		s.say("opened %s", url)
	case url != "": // it names the one that is open already
		s.say("updated %s", url)
	default:
		return fmt.Errorf("gh opened no pull request (%s)%s", job.Outcome, term.SafeText(lastLines(job.Output)))
	}
	return nil
}
