package task

import (
	"cmp"
	"time"

	"ragtime/cmd/repo/git"
)

// LandingStates are those of a finished task on its way to the target, first the one that waits for the human.
var LandingStates = []string{Review, Checking, Queued, Proposed}

// StateWords is a state as it reads after a count, as in "2 in review".
func StateWords(state string) string {
	if state == Review || state == Inbox {
		return "in " + state
	}
	return state
}

// Name is what the human knows the task by: its title, or else its id.
func (t Task) Name() string { return cmp.Or(t.Title, t.ID) }

// Stage is the task's state, or "held".
func (t Task) Stage() string {
	if t.State == Review && len(t.Held) > 0 {
		return "held"
	}
	return t.State
}

// IsHeldUp reports whether the task waits for something that its own turn will not bring.
func (t Task) IsHeldUp() bool { return t.Stuck != "" || t.Delay != "" || t.Stage() == "held" }

// Doubts are the reasons to trust the task's check less than a plain pass.
func (t Task) Doubts() (doubts []string) {
	if t.Flaky {
		doubts = append(doubts, "flaky check")
	}
	if t.Unchecked {
		doubts = append(doubts, "no check")
	}
	return doubts
}

// Summary is a task in the JSON of rt ls and rt report.
type Summary struct {
	ID        string        `json:"id"`
	Title     string        `json:"title,omitempty"`
	State     string        `json:"state"`
	Updated   time.Time     `json:"updated"`
	Owner     string        `json:"owner,omitempty"`
	Project   string        `json:"project,omitempty"`
	Why       string        `json:"why,omitempty"`
	Held      []string      `json:"held,omitempty"`
	Changes   *git.Diffstat `json:"changes,omitempty"`
	PR        *PR           `json:"pr,omitempty"`
	Landed    string        `json:"landed,omitempty"`
	LandedOn  string        `json:"landed_on,omitempty"`
	Flaky     bool          `json:"flaky,omitempty"`
	Unchecked bool          `json:"unchecked,omitempty"`
	CostUSD   float64       `json:"cost_usd,omitempty"`
}

// Summaries never returns nil.
func Summaries(tasks []Task) []Summary {
	list := make([]Summary, len(tasks))
	for i, t := range tasks {
		list[i] = Summary{
			ID: t.ID, Title: t.Title, State: t.State, Updated: t.Updated, Owner: t.Owner, Project: t.Project, Why: t.Why(),
			Held: t.Held, Changes: t.Diffstat, PR: t.PR, Landed: t.Landed, LandedOn: t.LandedOn, Flaky: t.Flaky, Unchecked: t.Unchecked, CostUSD: t.CostUSD,
		}
	}
	return list
}
