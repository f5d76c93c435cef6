package verbs

import (
	"errors"

	"ragtime/cmd/command"
	"ragtime/cmd/team"
)

type taskGiveArgs struct {
	ID    string `arg:"ID" complete:"task"`
	Agent string `arg:"AGENT" complete:"session"`
}

func init() {
	declare(command.Spec{
		Name: "task give", Summary: "Give a task to an agent",
		Help: "The agent owns it at once, and gets a message with the task and the notes of those that it needs.",
	}, func(call *command.Call, args taskGiveArgs) error {
		session, err := call.App.Agents.Find(args.Agent)
		if err != nil {
			return err
		}
		task, err := team.Give(call.App, call.Actor, args.ID, session.ShellID)
		if task == nil && err == nil {
			return errors.New("no rule answers the command task-give: see builtin:task-give in `rt rules list`")
		}
		return err
	})
}
