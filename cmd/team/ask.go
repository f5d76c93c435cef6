package team

import (
	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

// ask puts a command to the rules as the caller, and returns their answer or nil.
func ask(call *command.Call, name string, args score.Object) (any, error) {
	return fire(call, task.Command(call.Actor, "", name, args))
}

func fire(call *command.Call, e score.Event) (any, error) {
	response, err := call.App.Rules.Fire(e)
	return response.Value, err
}

// projectOf is that of the caller's session, wherever its command runs, or else that of the caller's directory.
func projectOf(call *command.Call) string {
	if session, ok := call.App.Agents.Get(call.Actor.ShellID); ok && call.Actor.Name != score.Human {
		return session.Project
	}
	return project.Of(call.Home, call.Caller.Cwd)
}

// Give asks the rules to hand a task to a session, and returns the task, or nil if no rule answers.
func Give(call *command.Call, id, session string) (any, error) {
	return ask(call, "task-give", score.Object{"id": id, "session": session})
}
