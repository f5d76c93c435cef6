package task

import (
	"cmp"
	"fmt"
	"strings"

	"ragtime/term"
)

// InboxWaits is said of inbox/ while there is a team, which takes only what is pending.
const InboxWaits = "not handed out"

var returnedWords = map[string]string{"check": "returned by the check", "ci": "returned by CI", "review": "returned by review", "work": "returned: cannot land"}

// Why says in a line what keeps the task from going on, or else how it fared. It may be empty.
func (t Task) Why() string {
	const shown = 10
	switch {
	case t.State == Done && t.Diffstat != nil && t.Diffstat.Files == 0:
		return "changed nothing"
	case t.State == Done && t.Diffstat != nil && t.Landed == "":
		return "its changes were on the target already"
	case t.State == Done:
		return ""
	case t.Failure != "" || t.Stuck != "" || t.Delay != "":
		return cmp.Or(t.Failure, t.Stuck, t.Delay)
	case t.State == Review && len(t.Held) > 0:
		return "held: " + strings.Join(t.Held, "; ")
	case t.State == Blocked && t.Notes != "":
		return t.Notes
	case len(t.WaitingOn) > 0:
		return "waiting on " + term.Some(t.WaitingOn, shown)
	}
	var parts []string
	if t.Returned != nil {
		parts = append(parts, cmp.Or(returnedWords[t.Returned.Reason], "returned: "+t.Returned.Reason))
	}
	if t.KeptFor != "" {
		parts = append(parts, "kept for "+t.KeptFor)
	}
	return strings.Join(parts, "; ")
}

// Results is what has come of the task so far: its commit, the size of its work and its cost.
func (t Task) Results() (parts []string) {
	hasWork := t.Diffstat != nil && t.Diffstat.Files > 0
	if t.Landed != "" {
		parts = append(parts, fmt.Sprintf("%.7s on %s", t.Landed, t.LandedOn))
	} else if hasWork && t.Commit != "" {
		parts = append(parts, fmt.Sprintf("%.7s", t.Commit))
	}
	if hasWork {
		parts = append(parts, t.Diffstat.String())
	}
	parts = append(parts, t.Doubts()...)
	if t.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", t.CostUSD))
	}
	return parts
}

// CheckLog is the path in the tree of the output of its running or last check, or "".
func (t Task) CheckLog() string {
	if t.Landing == nil {
		return ""
	}
	return t.Landing.Log
}
