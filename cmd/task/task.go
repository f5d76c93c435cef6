// Package task is how Go reads a task's record. What the fields come to hold is policy, and is in assets/rules.
package task

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"ragtime/score"
)

// Table holds the tasks, whichever directory shows them.
const Table = "tasks"

// The states that Go has to tell apart.
const (
	Pending  = "pending"
	Active   = "active"
	Review   = "review"
	Queued   = "queued"
	Checking = "checking"
	Done     = "done"
	Failed   = "failed"
)

// Ragtime is the actor of the commands that no session, and no `rt rules call`, may give.
var Ragtime = score.Actor{Name: "ragtime"}

// Task is the fields that the rules keep. One that does not apply is zero.
type Task struct {
	ID, State, Project string
	Owner              string
	OwnerID            string   `json:"owner_id"`
	KeptFor            string   `json:"kept_for"`
	WaitingOn          []string `json:"waiting_on"`
	Stuck, Delay       string
	Failure            string
	CostUSD            float64 `json:"cost_usd"`

	Branch, Commit string
	Diffstat       *Diffstat
	Landing        *Landing // nil unless it has work that has not landed
	Landed         string
	LandedOn       string `json:"landed_on"`
	Flaky          bool
	Returned       *Returned
}

// Diffstat is the size of a task's work.
type Diffstat struct{ Files, Added, Removed int }

// Landing is where a task's work is on its way.
type Landing struct {
	Target, Base string
	Worktree     string // where it is checked out
	Step         string // "starting" or "saving", while git is at work
	Log          string // the path in the tree of the latest check's output
}

// Returned is why a task came back.
type Returned struct{ Reason, Text string }

// Of reads a record's body. A field that holds something else than the rules put there is left zero.
func Of(body score.Object) (t Task) {
	kept := map[string]any{}
	for _, field := range strings.Fields(`id state project owner owner_id kept_for waiting_on stuck delay failure cost_usd
		branch commit diffstat landing landed landed_on flaky returned`) { // only these spellings, and not a long text
		kept[field] = body[field]
	}
	data, _ := json.Marshal(kept) // it came from JSON
	_ = json.Unmarshal(data, &t)
	return t
}

// Get returns the task with that id, and whether there is one.
func Get(s *score.Score, id string) (Task, bool, error) {
	r, err := s.Get(score.Key{Table: Table, ID: id})
	return Of(r.Body()), r != nil, err
}

// IsLanding reports whether the task is finished, and on its way to the target.
func (t Task) IsLanding() bool { return t.State == Review || t.State == Queued || t.State == Checking }

// Why says in a line what keeps the task from going on, or else how it fared. It may be empty.
func (t Task) Why() string {
	const shown = 10
	switch {
	case t.State == Done && t.Diffstat != nil && t.Landed == "":
		return "changed nothing"
	case t.State == Done:
		return ""
	case t.Failure != "" || t.Stuck != "" || t.Delay != "":
		return cmp.Or(t.Failure, t.Stuck, t.Delay)
	case len(t.WaitingOn) > shown:
		return fmt.Sprintf("waiting on %s and %d more", strings.Join(t.WaitingOn[:shown], ", "), len(t.WaitingOn)-shown)
	case len(t.WaitingOn) > 0:
		return "waiting on " + strings.Join(t.WaitingOn, ", ")
	}
	var parts []string
	if t.Returned != nil {
		parts = append(parts, "returned: "+t.Returned.Reason)
	}
	if t.KeptFor != "" {
		parts = append(parts, "kept for "+t.KeptFor)
	}
	return strings.Join(parts, "; ")
}
