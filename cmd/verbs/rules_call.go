package verbs

import (
	"fmt"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/repo/project"
	"ragtime/score"
)

type rulesCallArgs struct {
	Name string   `arg:"COMMAND"`
	Args []string `arg:"KEY=VALUE" optional:"true"`
}

func init() {
	declare(command.Spec{
		Name: "rules call", Summary: "Fire a command event, and print a rule's answer as JSON", Starts: true,
		Help: "A rule matches it with `event: command` and `command: COMMAND`, and finds the values in event.args.",
	}, rulesCall)
}

func rulesCall(call *command.Call, args rulesCallArgs) error {
	values := map[string]any{}
	for _, arg := range args.Args {
		key, value, ok := strings.Cut(arg, "=")
		if !ok {
			return command.Usagef("%q is not KEY=VALUE", arg)
		}
		values[key] = value
	}
	event := score.Event{
		Type: score.EventCommand, Actor: call.Actor,
		Project: project.Of(call.Home, call.Caller.Cwd), Cwd: call.Caller.Cwd,
		Extra: score.Object{"command": args.Name, "args": values},
	}
	if event.Actor.Name != score.Human {
		event.SessionID = event.Actor.Name
	}
	if call.App.Rules.Reload(); !call.App.Rules.Matches(&event) {
		return fmt.Errorf("no rule here matches the command %q: see `rt rules list`", args.Name)
	}
	response, err := call.App.Score.Fire(event)
	if err != nil || response.Value == nil {
		return err
	}
	return call.PrintJSON(response.Value)
}
