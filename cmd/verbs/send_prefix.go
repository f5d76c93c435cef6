package verbs

import "ragtime/cmd/command"

func init() {
	declare(command.Spec{
		Name: "send-prefix", Summary: "Type the prefix", Group: "Terminal", Where: command.UI,
		Help: "Pressing the prefix twice runs this, whichever key the prefix is.",
	}, func(call *command.Call, _ command.NoArgs) error {
		return call.Client.SendPrefix()
	})
}
