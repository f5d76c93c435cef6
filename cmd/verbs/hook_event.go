package verbs

import (
	"fmt"
	"io"

	"ragtime/cmd/cli/wire"
	"ragtime/cmd/command"
	"ragtime/mux/agent"
)

type hookEventArgs struct {
	hookArgs
	Size int `flag:"size" help:"the length of the input"`
}

func init() {
	declare(command.Spec{Name: "hook-event", Summary: "Be the server's half of rt hook and rt statusline", Hidden: true},
		func(call *command.Call, args hookEventArgs) error {
			err := hookEvent(call, args)
			if err != nil {
				call.App.Log.Warn("a hook was ignored", "agent", args.Agent, "session", call.Actor.Name, "error", err)
			}
			return err
		})
}

func hookEvent(call *command.Call, args hookEventArgs) error {
	if args.Size > wire.HookInputLimit {
		return fmt.Errorf("its input is past the limit of %d MiB", wire.HookInputLimit>>20)
	}
	event := agent.HookCall{Peer: call.Peer, Agent: args.Agent, Event: args.Event, Input: make([]byte, args.Size)}
	if _, err := io.ReadFull(call.Stdin, event.Input); err != nil {
		return err
	}
	say := func(answer []byte, confirm bool) error {
		_, err := call.Stdout.Write(append(answer, wire.AnswerEnd))
		if err == nil && confirm {
			_, err = io.ReadFull(call.Stdin, make([]byte, 1))
		}
		return err
	}
	if args.Wait {
		call.ResumeWith() // the hook sends itself again
		return call.App.Agents.AwaitMail(call.Context, event, say)
	}
	return call.App.Agents.Hook(event, say)
}
