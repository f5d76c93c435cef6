package demo

import (
	"encoding/json"
	"fmt"
	"io"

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
			if _, err := fmt.Fprintf(out, "  %s %s\n", e.Actor, what); err != nil {
				return err
			}
		}
	}
}

// sentence says what the actor of a change did, or nothing for one that the story can do without.
func sentence(e score.Entry) string {
	was, is := e.Before.Text("state"), e.After.Text("state")
	switch {
	case e.Key.Table == "messages" && e.Before == nil:
		return fmt.Sprintf("tells %s: %s", e.Key.Scope, e.After.Text("text"))
	case e.Key.Table != "tasks" || was == is:
		return ""
	case is == "active":
		return "claims " + e.Key.ID
	case is == "done":
		return "finishes " + e.Key.ID
	case was == "active":
		return fmt.Sprintf("DIES, and %s goes back to %s/", e.Key.ID, is)
	}
	return ""
}
