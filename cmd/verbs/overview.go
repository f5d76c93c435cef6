package verbs

import (
	"errors"

	"ragtime/cmd/command"
	"ragtime/score"
)

func init() {
	declare(command.Spec{
		Name: "overview", Summary: "Show every agent and the landing queue, and act on any of them", Group: workKeys, Starts: true,
		Help: "From a terminal that is not attached, it attaches with the overview open.",
		Keys: []command.Key{{Name: "O", Summary: "Overview of all agents"}},
	}, openOverview)
}

func openOverview(call *command.Call, _ command.NoArgs) error {
	if call.Actor.Name != score.Human { // it would take the keys from under the user's fingers
		return errors.New("only the human can open the overview: `rt ls` prints the same as text")
	}
	if call.Client == nil && !call.InPane() {
		return call.Attach(command.Attachment{View: "overview"})
	}
	client, err := call.Screen()
	if err != nil {
		return err
	}
	return client.Open("overview", "")
}
