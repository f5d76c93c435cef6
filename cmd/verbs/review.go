package verbs

import (
	"encoding/json"
	"errors"

	"ragtime/cmd/command"
	"ragtime/cmd/work/review"
	"ragtime/score"
)

type reviewArgs struct {
	Name string `arg:"NAME|TASK" optional:"true" complete:"work"`
}

func init() {
	declare(command.Spec{
		Name: "review", Summary: "Read an agent's or a task's changes, write notes on them, and land, return or discard them",
		Help:  "With no name, it is the focused agent's, or else the first work that waits.",
		Group: workKeys, Starts: true, Keys: []command.Key{{Name: "v", Summary: "Review changes"}},
	}, openReview)
}

func openReview(call *command.Call, args reviewArgs) error {
	if call.Actor.Name != score.Human { // it would take the keys from under the user's fingers
		return errors.New("only the human can open a review: read the changes with `rt diff`, and write notes in review-notes/open/")
	}
	request := review.Request{Name: args.Name, Caller: call.By(), Detach: call.Client == nil && !call.InPane()}
	if args.Name == "" && call.Client != nil {
		if pane := call.Client.Viewer().Focused(); pane != nil {
			if session, _ := call.App.Agents.Get(pane.ID()); session.Agent != "" || session.Worktree != "" {
				request.Name = session.Label()
			}
		}
	}
	if args.Name != "" && call.Client == nil {
		if _, err := call.App.Work.Resolve(call.Context, call.By(), args.Name); err != nil {
			return err
		}
	}
	arg, _ := json.Marshal(request) // strings cannot fail
	if request.Detach {
		return call.Attach(command.Attachment{View: "review", ViewArg: string(arg)})
	}
	client, err := call.Screen()
	if err != nil {
		return err
	}
	return client.Open("review", string(arg))
}
