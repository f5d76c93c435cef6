package verbs

import (
	"ragtime/cmd/command"
	"ragtime/mux/agent"
)

func init() {
	declare(command.Spec{
		Name: "messages", Summary: "Read and write mail", Group: workKeys, Where: command.UI,
		Keys: []command.Key{{Name: "m", Summary: "Messages"}},
	}, func(call *command.Call, args viewOfSession) error {
		if args.Session == agent.Human {
			return openView(call, "messages", agent.Human)
		}
		return args.open(call, "messages")
	})
}

// viewOfSession is the argument of a view that shows one session, or all.
type viewOfSession struct {
	Session string `arg:"NAME" optional:"true" complete:"session"`
}

func (v viewOfSession) open(call *command.Call, view string) error {
	if v.Session == "" {
		return openView(call, view, "")
	}
	session, err := call.App.Agents.Find(v.Session)
	if err != nil {
		return err
	}
	return openView(call, view, session.Label())
}
