package verbs

import (
	"fmt"
	"regexp"

	"ragtime/cmd/command"
	"ragtime/mux"
	"ragtime/mux/agent"
)

type shWaitArgs struct {
	paneName
	State string `flag:"state" choices:"shell,starting,working,needs-you,idle,limited,exited" help:"wait for this state"`
	Text  string `flag:"text" value:"REGEXP" help:"wait for the screen to match; ^ and $ mean each line"`
	command.Patience
}

func init() {
	declare(command.Spec{
		Name: "sh wait", Summary: "Wait until a session is in a state, or its screen shows some text",
		Help: "It fails if the session exits first.", Repeats: true,
	}, shWait)
}

func shWait(call *command.Call, args shWaitArgs) error {
	if (args.State == "") == (args.Text == "") {
		return command.Usagef("give either --state or --text")
	}
	if args.State != "" {
		return shWaitState(call, args)
	}
	if _, err := regexp.Compile(args.Text); err != nil {
		return command.Usagef("--text: %v", err)
	}
	pane, err := call.App.Pane(args.Name)
	if err != nil {
		return err
	}
	ctx, cancel := args.Limit(call.Context)
	defer cancel()
	return pane.WaitText(ctx, regexp.MustCompile("(?m)"+args.Text))
}

func shWaitState(call *command.Call, args shWaitArgs) error {
	ctx, cancel := args.Limit(call.Context)
	defer cancel()
	session, err := call.App.Agents.Find(args.Name)
	if err != nil {
		return err
	}
	// The state is read in the notice itself, so that a brief one is not missed.
	outcome := make(chan error, 1)
	check := func() {
		var result error
		now, known := call.App.Agents.Get(session.ShellID)
		if !known {
			now.State = agent.Exited
		}
		if now.State != agent.State(args.State) {
			if now.Live() {
				return
			}
			result = fmt.Errorf("%s %w, and so will not become %s", session.Name, mux.ErrNotRunning, args.State)
		}
		select {
		case outcome <- result:
		default:
		}
	}
	defer call.App.Agents.Watch(check)()
	check()
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
