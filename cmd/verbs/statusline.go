package verbs

import (
	"bytes"
	"io"
	"os/exec"
	"time"

	"ragtime/cmd/command"
	"ragtime/mux/harness"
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
	giveUp, input, relayed := time.After(time.Second), make(chan []byte, 1), make(chan struct{})
	go func() {
		defer close(relayed)
		status := readHookInput(call.Stdin)
		input <- status
		relayHook(call, hookArgs{Agent: args.Agent, Event: string(harness.StatusLine)}, status, &hookAnswer{to: io.Discard})
	}()
	if args.Then != "" {
		shell, err := exec.LookPath("bash") // what Claude Code would have run it with
		if err != nil {
			shell = "/bin/sh"
		}
		theirs := exec.Command(shell, "-c", args.Then)
		theirs.Stdin, theirs.Stdout, theirs.Stderr = bytes.NewReader(<-input), call.Stdout, call.Stderr
		_ = theirs.Run() // its output says what went wrong
	}
	select {
	case <-relayed:
	case <-giveUp:
	}
	return nil
}
