package verbs

import (
	"errors"
	"fmt"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/score/markdown"
	"ragtime/term"
)

type taskCommentArgs struct {
	ID   string   `arg:"ID" complete:"task"`
	Text []string `arg:"TEXT"`
}

func init() {
	declare(command.Spec{
		Name: "task comment", Summary: "Add a comment to a task", Starts: true,
		Help: "The agent that is at work on it hears at its next tool call, and whoever gets it later reads it in the brief.\n" +
			"Put -- before a TEXT that starts with a dash. A TEXT of just - is read from standard input.",
	}, taskComment)
}

func taskComment(call *command.Call, args taskCommentArgs) (err error) {
	text := strings.Join(args.Text, " ")
	if text == "-" {
		if text, err = call.ReadText("-", score.MaxFile); err != nil {
			return err
		}
	}
	if strings.TrimSpace(text) == "" {
		return command.Usagef("the comment is empty")
	}
	response, err := call.App.Rules.Fire(task.Command(call.Actor, "", "task-comment", score.Object{"id": args.ID, "text": markdown.Tidy(text)}))
	if err != nil {
		return err
	}
	answer, ok := response.Value.(string)
	if !ok {
		return errors.New("no rule answers the command task-comment: see builtin:task-comments in `rt rules list`")
	}
	fmt.Fprintln(call.Stderr, term.SafeLine(answer))
	return nil
}
