package verbs

import (
	"fmt"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
)

type answerArgs struct {
	Name    string   `arg:"NAME" complete:"session"`
	Verdict string   `arg:"yes|no" optional:"true"`
	Reason  []string `arg:"REASON" optional:"true"`
	Dialog  string   `flag:"dialog" help:"answer only the dialog with this token, and none that has taken its place"`
	command.Query
}

func init() {
	declare(command.Spec{
		Name: "answer", Summary: "Show an agent's permission dialog, and allow it once or refuse it",
		Help: "With only NAME, it shows what is asked and the dialog's token. REASON follows as your message.\n" +
			"Nothing is typed if the dialog has changed or gone. Only the human can answer.",
	}, answerDialog)
}

func answerDialog(call *command.Call, args answerArgs) error {
	yes, known := map[string]bool{"yes": true, "y": true, "no": false, "n": false}[strings.ToLower(args.Verdict)]
	if !known && args.Verdict != "" {
		return command.Usagef("the answer is yes or no, and not %.60q", args.Verdict)
	}
	q, err := call.App.Agents.Question(args.Name)
	if err != nil {
		return err
	}
	if args.JSON {
		err = call.PrintJSON(q)
	} else {
		call.Printf("%s\n\n", q.Text)
	}
	if err != nil || !known {
		fmt.Fprintf(call.Stderr, "To answer just this: rt answer --dialog %s %s yes|no [REASON]\n", q.Token, args.Name)
		return err
	}
	reply := app.Reply{Token: q.Token, Yes: yes, Reason: strings.TrimSpace(strings.Join(args.Reason, " "))}
	if args.Dialog != "" {
		reply.Token = args.Dialog
	}
	if err := call.App.Answer(call.Actor, args.Name, reply); err != nil || args.JSON {
		return err
	}
	call.Printf("%s\n", map[bool]string{true: "Allowed, this once.", false: "Refused."}[yes])
	return nil
}
