package verbs

import "ragtime/cmd/command"

type checkLogArgs struct {
	Task string `arg:"TASK" optional:"true"`
}

func init() {
	declare(command.Spec{
		Name: "check-log", Summary: "Follow the running check, or show a task's last", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "C", Summary: "The running check's log"}},
	}, func(call *command.Call, args checkLogArgs) error { return openView(call, "check-log", args.Task) })
}
