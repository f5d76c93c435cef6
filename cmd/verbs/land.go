package verbs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"ragtime/cmd/command"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/term"
)

type landArgs struct {
	Name   string `arg:"NAME|TASK" complete:"work"`
	Title  string `flag:"title" value:"TEXT" help:"the subject of the commit or pull request"`
	Anyway bool   `flag:"anyway" help:"land it although it is held"`
	NoWait bool   `flag:"no-wait" help:"return as soon as it is in the queue"`
	PR     bool   `flag:"pr" help:"check it, push it and open a pull request with gh, whatever land.via says"`
	command.Patience
}

func init() {
	declare(command.Spec{
		Name: "land", Summary: "Put an agent's work, or a task in review, through the queue", Starts: true,
		Help: "An agent's work outside any task lands as one commit, uncommitted files too, on the team file's land.branch or\n" +
			"else the branch that it started from. This waits for the outcome; if you interrupt it, the queue goes on.",
	}, land)
	declare(command.Spec{Name: "land-wait", Summary: "Be the wait of rt land", Hidden: true, Repeats: true}, landWait)
}

func land(call *command.Call, args landArgs) error {
	ctx, cancel := args.Limit(call.Context)
	defer cancel()
	id, err := call.App.Work.Land(ctx, call.By(), work.LandRequest{Name: args.Name, Title: args.Title, Anyway: args.Anyway, PR: args.PR})
	if held, ok := errors.AsType[*work.HeldError](err); ok {
		return fmt.Errorf("%s is held for your approval:\n  - %s\nRead it with `rt diff %s`. To land all that this shows, add --anyway",
			term.SafeLine(id), term.SafeText(strings.Join(held.Reasons, "\n  - ")), term.SafeLine(id))
	} else if err != nil && id != "" && ctx.Err() != nil {
		return fmt.Errorf("%s is still being saved: waiting for it %w", term.SafeLine(id), ctx.Err())
	} else if err != nil {
		return err
	}
	if call.Client != nil {
		call.Client.Flash(id + " is in the queue")
		return nil
	}
	call.ResumeWith("land-wait", fmt.Sprint("--no-wait=", args.NoWait), fmt.Sprint("--timeout=", args.Timeout), "--", id)
	return awaitLanding(ctx, call, id, args.NoWait)
}

func landWait(call *command.Call, args landArgs) error {
	ctx, cancel := args.Limit(call.Context)
	defer cancel()
	return awaitLanding(ctx, call, args.Name, args.NoWait)
}

// awaitLanding follows a task, and says what has become of it.
func awaitLanding(ctx context.Context, call *command.Call, id string, noWait bool) error {
	var said string
	t, err := call.App.Work.Follow(ctx, id, func(t task.Task) bool {
		if t.State == task.Proposed && !t.IsSettling() || t.IsUnsent() {
			return true
		}
		now := t.Delay
		if now == "" && t.State == task.Checking && t.Landing.Log != "" {
			now = "The check is running. To see its output: rt fs cat " + t.Landing.Log
		}
		if now != "" && now != said {
			fmt.Fprintln(call.Stderr, term.SafeLine(now))
			said = now
		}
		return !t.IsLanding() && !t.IsSettling() || !t.Busy() && (noWait || t.State == task.Review)
	})
	say := func(format string, args ...any) { call.Printf("%s\n", term.SafeLine(fmt.Sprintf(format, args...))) }
	switch {
	case err != nil:
		return fmt.Errorf("%s is still in the queue: waiting for it %w", id, err)
	case t.Landed != "":
		say("%s landed on %s as %.7s (%s)", id, t.LandedOn, t.Landed, strings.Join(append([]string{fmt.Sprint(t.Diffstat)}, t.Doubts()...), ", "))
	case t.State == task.Done:
		say("%s is done: %s", id, cmp.Or(t.Why(), "it had nothing to land"))
	case t.State == task.Review && len(t.Held) > 0:
		say("%s waits for the human's review, and is %s", id, t.Why())
	case t.State == task.Review:
		say("%s waits for the human's review", id)
	case t.IsUnsent():
		return fmt.Errorf("%s waits, and will be tried again: %s", term.SafeLine(id), term.SafeLine(t.Delay))
	case t.IsLanding():
		say("%s is in the queue", id)
	case t.State == task.Proposed || t.PR.IsOpen() && t.State != task.Failed && !t.FailedHere():
		say("%s is %s: %s, at %s", id, t.State, t.PR.Status(), t.PR.URL)
		if why := t.Why(); why != "" {
			say("%s", why)
		}
	case t.State == task.Failed && t.Returned == nil:
		return fmt.Errorf("%s has failed: %s", term.SafeLine(id), term.SafeLine(t.Failure))
	case t.Returned != nil:
		return errors.New(term.SafeText(whyReturned(call, t)))
	default:
		return fmt.Errorf("%s was taken out of the queue", term.SafeLine(id))
	}
	return nil
}

// whyReturned says why a task has come back from the queue, and who goes on with it.
func whyReturned(call *command.Call, t task.Task) string {
	landing := cmp.Or(t.Landing, &task.Landing{})
	why, next := "for this reason:\n"+t.Returned.Text, "Mend that, and run `rt land` again."
	switch t.Returned.Reason {
	case "conflict":
		target := cmp.Or(landing.Target, "the target branch")
		why = fmt.Sprintf("because it conflicts with %s in these files:\n%s", target, t.Returned.Text)
		next = fmt.Sprintf("Merge %s into the work, settle the conflicts, and run `rt land` again.", target)
	case "check":
		if why = "because the check failed. Its log ends with:\n" + t.Returned.Text; landing.Log != "" {
			why += "\nTo see the whole log: rt fs cat " + landing.Log
		}
	}
	// The rules hand a returned task to its author, if that is an agent CLI that still runs.
	if author, _ := call.App.Agents.Get(cmp.Or(t.Owner, t.KeptFor)); author.Live() && author.Agent != "" {
		next = fmt.Sprintf("It goes back to %s, which is asked to mend it and hand it in again.", author.Name)
	}
	return fmt.Sprintf("%s did not land, %s\n%s", t.ID, why, next)
}
