package demo

import (
	"encoding/json"
	"fmt"
	"io"

	"ragtime/cmd/work/task"
	"ragtime/score"
)

// tell turns the log, an entry a line, into the story, until either end fails.
func tell(out io.Writer, log io.Reader) error {
	for entries := json.NewDecoder(log); ; {
		var e score.Entry
		if err := entries.Decode(&e); err != nil {
			return err
		}
		if what := sentence(e); what != "" {
			if _, err := fmt.Fprintf(out, "  %s\n", what); err != nil {
				return err
			}
		}
	}
}

// sentence tells of a change, or is empty for one that the story can do without.
func sentence(e score.Entry) string {
	was, is := task.Of(e.Before), task.Of(e.After)
	switch {
	case e.Key.Table != task.Table || was.State == is.State:
		return ""
	case is.State == task.Active:
		return is.Owner + " takes " + is.ID
	case is.State == task.Done:
		return fmt.Sprintf("%s lands on %s as %.7s", is.ID, is.LandedOn, is.Landed)
	case was.State == task.Active && is.IsLanding():
		return was.Owner + " finishes " + is.ID
	case was.State == task.Active:
		return fmt.Sprintf("%s DIES, and its work on %s is saved for the next", was.Owner, is.ID)
	case was.IsLanding() && is.Returned != nil:
		return fmt.Sprintf("%s GOES BACK to %s: %s in %s", is.ID, was.Owner, is.Returned.Reason, is.Returned.Text)
	}
	return ""
}
