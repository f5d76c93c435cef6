package verbs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/client"
	"ragtime/cmd/command"
	"ragtime/mux/harness"
)

type launchArgs struct {
	Argv []string `arg:"CMD"`
}

// launchPlan is the server's word to an agent that is starting.
type launchPlan struct {
	Scratch string
	app.Grants
}

func init() {
	declare(command.Spec{
		Name: "launch", Summary: "Become an agent CLI, with Ragtime's hooks", Where: command.Local, Hidden: true,
	}, launch)
	declare(command.Spec{
		Name: "launch-plan", Summary: "Note that the caller becomes its pane's agent", Hidden: true,
	}, func(call *command.Call, args launchArgs) error {
		session, ok := call.App.Agents.Launching(call.Peer, args.Argv, call.Caller.Cwd)
		if !ok {
			return nil
		}
		return call.PrintJSON(launchPlan{filepath.Join(call.Home.Logs(), session.ShellID), call.App.Grants()})
	})
}

// launch runs in the pane, and so reads the user's settings as the CLI will.
// Whatever goes wrong, the user still gets the CLI.
func launch(call *command.Call, args launchArgs) error {
	program, err := harness.LookPath(args.Argv[0], os.Getenv("PATH"))
	if err != nil {
		return &command.Exit{Code: 127, Message: err.Error()}
	}
	argv := args.Argv
	if flags, err := launchFlags(call, args.Argv); err == nil {
		argv = append([]string{argv[0]}, flags...)
	} else if !errors.Is(err, client.ErrNoServer) {
		fmt.Fprintf(call.Stderr, "rt: starting %s without hooks: %v\n", argv[0], err)
	}
	err = syscall.Exec(program, argv, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", program}, argv[1:]...), os.Environ())
	}
	return &command.Exit{Code: 126, Message: fmt.Sprintf("cannot run %q: %v", program, err)}
}

func launchFlags(call *command.Call, argv []string) ([]string, error) {
	ctx, cancel := context.WithTimeout(call.Context, 30*time.Second)
	defer cancel()
	server := client.HookHome(call.Home)
	var out bytes.Buffer
	err := client.Run(ctx, server, client.Request{Words: append([]string{"launch-plan", "--"}, argv...), Stdout: &out, Env: []string{}})
	if err != nil || out.Len() == 0 {
		return argv[1:], err
	}
	var plan launchPlan
	if err := json.Unmarshal(out.Bytes(), &plan); err != nil {
		return nil, err
	}
	kind := harness.Builtin().ByCommand(argv)
	if kind == nil { // taught, and so without hooks
		return argv[1:], nil
	}
	host := harness.Host{RT: server.Path("bin", "rt"), Getenv: os.Getenv}
	if kind.NeedsSetup && !kind.IsSetUp(host) {
		fmt.Fprintf(call.Stderr, "rt: run `rt setup %s` once, so that rules and the trace see this agent\n", kind.Name)
	}
	return kind.Launch(harness.Launch{
		Host: host, Args: argv[1:], Cwd: call.Caller.Cwd, Scratch: plan.Scratch, Readable: plan.Readable, Writable: plan.Writable,
	})
}
