// Package task is how Go reads a task's record. What the fields come to hold is policy, and is in assets/rules.
package task

import (
	"encoding/json"
	"fmt"
	"time"

	"ragtime/cmd/repo/git"
	"ragtime/score"
)

// Table holds the tasks, whichever directory shows them.
const Table = "tasks"

// The states that Go has to tell apart.
const (
	Inbox    = "inbox"
	Pending  = "pending"
	Active   = "active"
	Blocked  = "blocked"
	Review   = "review"
	Queued   = "queued"
	Checking = "checking"
	Proposed = "proposed" // it waits for its pull request to be merged
	Done     = "done"
	Failed   = "failed"
)

// Task is the fields that the rules keep. One that does not apply is zero.
type Task struct {
	Priority                string // its level's name, or ""
	ID, State, Project      string
	Owner, OwnerID, KeptFor string
	Needs, WaitingOn        []string
	Stuck, Delay, Failure   string
	Title, Body, Notes      string // the only fields here that are its writer's
	CostUSD                 float64
	Updated                 time.Time

	Branch, Commit   string
	Diffstat         *git.Diffstat
	Landing          *Landing // nil unless it has work that has not landed
	Held             []string // why it waits for the human, whatever the settings say of review
	Landed, LandedOn string
	Flaky, Unchecked bool
	Returned         *Returned
	PR               *PR // nil unless it has been proposed
}

// Landing is where a task's work is on its way.
type Landing struct {
	Target, Base string
	Worktree     string // where it is checked out
	Step         string // "starting" or "saving", while git is at work
	Log          string // the path in the tree of the latest check's output
	Check        *Check `json:"-"` // nil unless one is running
	Via          string // "pr" if the human has asked for a pull request

	Began   string   // the commit that the work first started from
	Tip     string   // the target's, when it was last saved
	Pushed  string   // the head of its pull request
	Checked bool     // the queue has handed it over, to be pushed as one
	Others  []string // the commits in it that are not its author's, and that the target lacks

	// These make the message of its commit.
	Title          string // as given to `rt land`
	Subject, Words string // of its author's first commit, and all else that their commits say
	Again          bool   // it has landed before

	// These are set if `rt land NAME` made the task.
	Outside       string // the worktree that it came from
	OutsideCommit string // what that worktree's work counts from once this has landed
	OutsideTree   string // its files, as they were taken
	From          string // the branch that it started from
}

// Check is a check that is running on a task.
type Check struct {
	Began time.Time
	Usual time.Duration // 0 if none has passed yet
	Tasks int           // how many are in its batch
}

func (c Check) String() string {
	text := fmt.Sprintf("running for %v, in a batch of %d", time.Since(c.Began).Round(time.Second), c.Tasks)
	if c.Usual >= time.Second {
		text += fmt.Sprintf("; it usually takes %v", c.Usual.Round(time.Second))
	}
	return text
}

// Returned is why a task came back.
type Returned struct{ Reason, Text string }

// Of reads a record's body. A field that holds something else than the rules put there is left zero.
func Of(body score.Object) Task {
	t := Task{
		ID: body.Text("id"), State: body.Text("state"), Project: body.Text("project"),
		Owner: body.Text("owner"), OwnerID: body.Text("owner_id"), KeptFor: body.Text("kept_for"),
		Stuck: body.Text("stuck"), Delay: body.Text("delay"), Failure: body.Text("failure"), CostUSD: number(body["cost_usd"]),
		Branch: body.Text("branch"), Commit: body.Text("commit"), Landed: body.Text("landed"), LandedOn: body.Text("landed_on"),
		Priority: priorityOf(body["priority"]), Flaky: body["flaky"] == true, Unchecked: body["unchecked"] == true, Notes: body.Text("notes"),
		PR:    prOf(body["pr"]),
		Title: body.Text("title"), Needs: texts(body["needs"]), WaitingOn: texts(body["waiting_on"]), Held: texts(body["held"]),
	}
	t.Body, t.Updated = body.Text("body"), time.UnixMilli(int64(number(body["updated_at"])))
	if o := object(body["diffstat"]); o != nil {
		t.Diffstat = &git.Diffstat{Files: int(number(o["files"])), Added: int(number(o["added"])), Removed: int(number(o["removed"]))}
	}
	if o := object(body["landing"]); o != nil {
		outside := object(o["outside"])
		t.Landing = &Landing{
			Target: o.Text("target"), Base: o.Text("base"), Worktree: o.Text("worktree"), Step: o.Text("step"), Log: o.Text("log"), Via: o.Text("via"),
			Began: o.Text("began"), Tip: o.Text("tip"), Pushed: object(o["proposal"]).Text("head"), Checked: o["checked"] != nil, Others: texts(o["others"]),
			Title: o.Text("title"), Subject: o.Text("subject"), Words: o.Text("words"), Again: o["again"] == true,
			Outside: outside.Text("worktree"), OutsideCommit: outside.Text("commit"), OutsideTree: outside.Text("tree"), From: outside.Text("started_from"),
		}
	}
	if o := object(object(body["landing"])["check"]); o != nil && t.State == Checking {
		t.Landing.Check = &Check{time.UnixMilli(int64(number(o["began"]))), time.Duration(number(o["usual"])) * time.Millisecond, int(number(o["tasks"]))}
	}
	if o := object(body["returned"]); o != nil {
		t.Returned = &Returned{o.Text("reason"), o.Text("text")}
	}
	return t
}

// priorityOf reads a name, or a number from 0, which is critical.
func priorityOf(value any) string {
	if _, isNumber := value.(json.Number); isNumber {
		return []string{"critical", "high", "normal", "low"}[int(min(max(number(value), 0), 3))]
	}
	name, _ := value.(string)
	return name
}

func texts(value any) (list []string) {
	values, _ := value.([]any)
	for _, each := range values {
		list = append(list, fmt.Sprint(each))
	}
	return list
}

func object(value any) score.Object {
	o, _ := value.(map[string]any)
	return o
}

func number(value any) float64 {
	n, _ := value.(json.Number)
	f, _ := n.Float64()
	return f
}

// Get returns the task with that id, and whether there is one.
func Get(s *score.Score, id string) (Task, bool, error) {
	r, err := s.Get(score.Key{Table: Table, ID: id})
	return Of(r.Body()), r != nil, err
}

// IsLanding reports whether the task is finished, and on its way to the target.
func (t Task) IsLanding() bool { return t.State == Review || t.State == Queued || t.State == Checking }

// Busy reports whether git is at work on the task's branch.
func (t Task) Busy() bool { return t.Landing != nil && t.Landing.Step != "" }
