package verbs

import (
	"fmt"

	"ragtime/cmd/command"
	"ragtime/term"
)

type undoArgs struct {
	Change int `arg:"CHANGE" optional:"true"`
}

func init() {
	declare(command.Spec{
		Name: "undo", Summary: "Undo a change to a task, a message or another record", Starts: true,
		Help: "CHANGE is a number from rt log; by default it is your last change that has not been undone. " +
			"It goes through the rules, sends no message again, and is refused if the change has been built on.",
	}, undo)
}

func undo(call *command.Call, args undoArgs) error {
	change, err := call.App.Score.Undo(call.Actor, int64(args.Change))
	if err != nil {
		return err
	}
	call.Printf("undid %d: %s %s\n", change.ID, change.Op, term.SafeLine(logSubject(change)))
	remains, err := call.App.Score.Remains(change.ID)
	for _, e := range remains {
		call.Printf("%s\n", term.SafeLine(fmt.Sprintf("kept %d: %s, by %s; rt undo %d takes that back too", e.ID, logSubject(e), e.Rule, e.ID)))
	}
	return err
}
