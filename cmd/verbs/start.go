package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "start", Summary: "Start the server, without attaching", Starts: true, Repeats: true,
	}, func(call *command.Call, _ command.NoArgs) error { return statusOf(call.App).print(call) })
}
