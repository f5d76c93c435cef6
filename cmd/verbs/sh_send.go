package verbs

import "ragtime/cmd/command"

type shSendArgs struct {
	paneName
	Text  string `arg:"TEXT" optional:"true"`
	Enter bool   `flag:"enter" help:"press Enter after the text"`
}

func init() {
	declare(command.Spec{
		Name: "sh send", Summary: "Type exactly these bytes into a pane",
		Help: "The bytes go in whatever is on screen, a draft or a dialog included.\n" +
			"To give an agent a message safely, use `rt send`.",
	}, shSend)
}

func shSend(call *command.Call, args shSendArgs) error {
	pane, err := call.App.Pane(args.Name)
	if err != nil {
		return err
	}
	if args.Enter {
		args.Text += "\r"
	}
	if args.Text == "" {
		return command.Usagef("there is nothing to send; give TEXT, --enter or both")
	}
	return pane.Type([]byte(args.Text))
}
