package verbs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/mux/agent"
	"ragtime/score"
	"ragtime/term/watch"
)

type sendArgs struct {
	To   string   `arg:"TO" complete:"session"`
	Text []string `arg:"TEXT"`
	Now  bool     `flag:"now" help:"deliver at the next tool call, not at the end of the turn"`
	Wait bool     `flag:"wait" help:"return when it has been delivered"`
	command.Patience
}

type sendWaitArgs struct {
	Messages []string `arg:"NAME/FILE"`
	command.Patience
}

func init() {
	declare(command.Spec{
		Name: "send", Summary: "Send a message to a session, to all, or to human", Starts: true,
		Help: "It is written to messages/TO/inbox/, and moves to read/ once it is in the agent's context.\n" +
			"`all` is every other running session that is not just a shell. Put -- before a TEXT that starts with a dash.\n" +
			"A TEXT of just - is read from standard input.",
	}, send)
	declare(command.Spec{Name: "send-wait", Summary: "Be the wait of rt send --wait", Hidden: true, Repeats: true}, sendWait)
}

func send(call *command.Call, args sendArgs) error {
	text := strings.Join(args.Text, " ")
	if text == "-" {
		// The Score refuses what is past its limit, so a byte more is enough.
		piped, err := io.ReadAll(io.LimitReader(call.Stdin, score.MaxFile+1))
		if err != nil {
			return err
		}
		text = string(piped)
	}
	if strings.TrimSpace(text) == "" {
		return command.Usagef("the message is empty")
	}
	from := call.Actor
	names, err := recipients(call.App, args.To, from.Name)
	if err != nil {
		return err
	}
	var sent []string
	var failures []error
	for _, name := range names {
		if file, err := call.App.Send(from, name, text, args.Now); err != nil {
			failures = append(failures, err)
		} else {
			sent = append(sent, name+"/"+file)
		}
	}
	if !args.Wait || len(failures) > 0 {
		return errors.Join(failures...)
	}
	call.ResumeWith(append([]string{"send-wait", "--timeout=" + args.Timeout.String(), "--"}, sent...)...)
	return sendWait(call, sendWaitArgs{sent, args.Patience})
}

func sendWait(call *command.Call, args sendWaitArgs) error {
	ctx, cancel := args.Limit(call.Context)
	defer cancel()
	var failures []error
	for _, message := range args.Messages {
		name, file, _ := strings.Cut(message, "/")
		failures = append(failures, awaitDelivery(ctx, call.App, name, file))
	}
	return errors.Join(failures...)
}

func recipients(a *app.App, to, sender string) (names []string, err error) {
	switch to {
	case agent.Human:
		return []string{to}, nil
	case "all":
		for _, s := range a.Agents.All() {
			if s.Live() && s.Acts() && s.Label() != sender {
				names = append(names, s.Label())
			}
		}
		if len(names) == 0 {
			return nil, errors.New("no other agent is running; `rt sh list` shows the sessions")
		}
		return names, nil
	}
	session, err := a.Agents.Find(to)
	return []string{session.Label()}, err
}

func awaitDelivery(ctx context.Context, a *app.App, to, file string) error {
	changed := watch.NewSignal()
	defer a.Agents.Watch(changed.Raise)()
	defer a.Score.Watch(func(score.Changes) { changed.Raise() })()
	exists := func(dir string) bool {
		_, err := a.Score.Stat("messages/" + to + "/" + dir + "/" + file)
		return err == nil
	}
	for {
		session, known := a.Agents.Get(to)
		switch waiting := exists("inbox"); {
		case exists("read"):
			return nil
		case !waiting:
			return fmt.Errorf("the message to %s was removed before it was delivered", to)
		case known && !session.Live():
			return fmt.Errorf("%s exited before it got the message, which stays in its inbox", to)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			if session.Held != "" {
				return fmt.Errorf("%w; the message stays in the inbox of %s: %s", ctx.Err(), to, session.Held)
			}
			return fmt.Errorf("%w; the message stays in the inbox of %s", ctx.Err(), to)
		}
	}
}
