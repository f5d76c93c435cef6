package verbs

import (
	"bytes"
	"io"
	"os/exec"
	"sync"
	"time"

	"ragtime/cmd/cli/client"
	"ragtime/cmd/command"
	"ragtime/mux/harness"
	"ragtime/term/rescue"
)

type statuslineArgs struct {
	Agent string `flag:"agent" value:"CLI" help:"the CLI that calls, such as claude"`
	Then  string `flag:"then" value:"COMMAND" help:"your own status line, which gets the same input"`
}

func init() {
	declare(command.Spec{
		Name: "statusline", Summary: "Take an agent's model, context and cost from standard input", Where: command.Local, Hidden: true,
	}, statusline)
}

func statusline(call *command.Call, args statuslineArgs) error {
	status := client.ReadHookInput(call.Stdin, client.HookPatience)
	var relay sync.WaitGroup
	defer relay.Wait()
	relay.Go(rescue.Func("relaying a status", func() {
		client.Hook{Home: call.Home, Agent: args.Agent, Event: string(harness.StatusLine), Patience: time.Second}.Relay(status, io.Discard)
	}))
	if args.Then != "" {
		shell, err := exec.LookPath("bash") // what Claude Code would have run it with
		if err != nil {
			shell = "/bin/sh"
		}
		theirs := exec.Command(shell, "-c", args.Then)
		theirs.Stdin, theirs.Stdout, theirs.Stderr = bytes.NewReader(status), call.Stdout, call.Stderr
		_ = theirs.Run() // its output says what went wrong
	}
	return nil
}
