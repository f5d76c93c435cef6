package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "trace", Summary: "Follow the agents' tool calls", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "e", Summary: "Trace of tool calls"}},
	}, func(call *command.Call, args viewOfSession) error { return args.open(call, "trace") })
}
