package verbs

import (
	"fmt"
	"time"

	"ragtime/cmd/command"
	"ragtime/mux/delivery"
	"ragtime/score"
)

type shSendArgs struct {
	paneName
	Text  string `arg:"TEXT" optional:"true"`
	Enter bool   `flag:"enter" help:"press Enter after the text"`
}

func init() {
	declare(command.Spec{
		Name: "sh send", Summary: "Type exactly these bytes into a pane",
		Help: "The bytes go in whatever is on screen, a draft or a dialog included, but only the human types into a permission dialog.\n" +
			"To give an agent a message safely, use `rt send`.",
	}, shSend)
}

func shSend(call *command.Call, args shSendArgs) error {
	pane, err := call.App.Pane(args.Name)
	if err != nil {
		return err
	}
	press := pane.Type
	if call.Actor.Name != score.Human {
		press = func(keys []byte) error {
			if call.App.Agents.AsksPermission(pane.ID()) {
				return fmt.Errorf("%s shows a permission dialog, which only the human answers, and this is %s", pane.Name(), call.Actor.Name)
			}
			return pane.TypeLent(keys)
		}
	}
	session, _ := call.App.Agents.Get(pane.ID())
	if cli, err := call.App.Agents.Harnesses().ByName(session.Agent); err == nil && args.Enter && args.Text != "" {
		// An agent takes an Enter that comes with other keys for part of a paste.
		if err := press([]byte(args.Text)); err != nil {
			return err
		}
		time.Sleep(delivery.EnterDelay(cli))
		args.Text = ""
	}
	if args.Enter {
		args.Text += "\r"
	}
	if args.Text == "" {
		return command.Usagef("there is nothing to send; give TEXT, --enter or both")
	}
	return press([]byte(args.Text))
}
