package verbs

import (
	"ragtime/cmd/agents/launch"
	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
)

type launchArgs struct {
	Argv []string `arg:"CMD"`
}

type launchWarnArgs struct {
	Text string `arg:"TEXT"`
}

func init() {
	declare(command.Spec{
		Name: "launch", Summary: "Become an agent CLI, with Ragtime's hooks", Where: command.Local, Hidden: true,
	}, func(call *command.Call, args launchArgs) error {
		status, err := launch.Become(call.Context, client.HookHome(call.Home), args.Argv, call.Caller.Cwd, call.Stderr)
		return &command.Exit{Code: status, Message: err.Error()}
	})
	declare(command.Spec{
		Name: "launch-plan", Summary: "Note that the caller becomes its pane's agent", Hidden: true, Repeats: true,
	}, func(call *command.Call, args launchArgs) error {
		return call.PrintJSON(launch.MakePlan(call.App, call.Peer, args.Argv, call.Caller.Env, call.Caller.Cwd))
	})
	declare(command.Spec{
		Name: "launch-warn", Summary: "Note that the caller's agent will have no hooks", Hidden: true,
	}, func(call *command.Call, args launchWarnArgs) error {
		call.App.Agents.NoHooks(call.Peer.ShellID, args.Text)
		return nil
	})
}
