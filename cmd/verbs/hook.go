package verbs

import (
	"cmp"
	"fmt"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/cli/wire"
	"ragtime/cmd/command"
	"ragtime/cmd/home"
	"ragtime/cmd/home/config"
	"ragtime/mux/harness"
	"ragtime/rules/yamlfile"
)

type hookArgs struct {
	Agent string `flag:"agent" value:"CLI" help:"the CLI that calls, such as claude"`
	Event string `flag:"event" value:"EVENT" help:"the event, if the input does not name it"`
	Wait  bool   `flag:"wait" help:"wait for mail, then print it as an error and exit 2, which wakes Claude Code"`
}

func init() {
	declare(command.Spec{
		Name: "hook", Summary: "Pass an agent's event, from standard input, to the rules", Where: command.Local, Hidden: true,
		Help: "It prints the answer in the CLI's own format. It waits up to 25 s for a server that is being restarted.\nWith no server, a frozen one or bad input, it says nothing and exits 0.\n" +
			"But where a rule decides on tool calls, it denies one that a running Ragtime has not answered.",
	}, func(call *command.Call, args hookArgs) error {
		hook := client.Hook{Home: call.Home, Agent: args.Agent, Event: args.Event, Wait: args.Wait}
		if args.Wait {
			if hook.Relay(client.ReadHookInput(call.Stdin, client.HookPatience), call.Stderr) == client.Printed {
				return &command.Exit{Code: 2}
			}
			return nil
		}
		server := client.HookHome(call.Home)
		hook.Patience, hook.WaitsIfBusy = client.HookPatience, true
		if server.Guarded() {
			hook.Patience = client.BusyPatience
		}
		event := client.ReadHookInput(call.Stdin, hook.Patience)
		if hook.Relay(event, call.Stdout) == client.Unheard && server.Guarded() {
			_, _ = call.Stdout.Write(denyUnheard(server, args, event)) // there is nobody to tell of a failure
		}
		return nil
	})
}

// denyUnheard is the answer to a tool call that a rule may have denied, had it been asked. Other events get none.
func denyUnheard(server home.Home, args hookArgs, event []byte) []byte {
	settings, _ := config.Load(server.Config(), func(*config.Config, *yamlfile.File) error { return nil })
	cli, err := cmp.Or(settings, config.Default()).CLIs().ByName(args.Agent)
	if err != nil {
		return nil
	}
	reason := "Ragtime's rules must see each tool call, and its server does not answer. Try once more, and then tell the user to run `rt doctor`."
	if len(event) > wire.HookInputLimit {
		reason = fmt.Sprintf("Ragtime's rules must see each tool call, and this one is over %d MiB.", wire.HookInputLimit>>20)
		event = harness.WholeFields(event)
	}
	k, err := cli.Decode(args.Event, event)
	if err != nil || k.Event != harness.PreToolUse {
		return nil
	}
	return cli.Answer(k, harness.Reply{Decision: harness.Deny, Reason: reason})
}
