package verbs

import (
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
)

type hookArgs struct {
	Agent string `flag:"agent" value:"CLI" help:"the CLI that calls, such as claude"`
	Event string `flag:"event" value:"EVENT" help:"the event, if the input does not name it"`
	Wait  bool   `flag:"wait" help:"wait for mail, then print it as an error and exit 2, which wakes Claude Code"`
}

func init() {
	declare(command.Spec{
		Name: "hook", Summary: "Pass an agent's event, from standard input, to the rules", Where: command.Local, Hidden: true,
		Help: "It prints the answer in the CLI's own format. It waits up to 25 s for a server that is being restarted.\nWith no server, a frozen one or bad input, it says nothing and exits 0.",
	}, func(call *command.Call, args hookArgs) error {
		hook := client.Hook{Home: call.Home, Agent: args.Agent, Event: args.Event, Wait: args.Wait}
		event := client.ReadHookInput(call.Stdin)
		if !args.Wait {
			hook.Patience, hook.WaitsIfBusy = client.HookPatience, true
			hook.Relay(event, call.Stdout)
		} else if hook.Relay(event, call.Stderr) {
			return &command.Exit{Code: 2}
		}
		return nil
	})
}
