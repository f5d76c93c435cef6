package task

import "fmt"

// What the checks of a pull request's head come to. Where some are required, only those count.
const (
	ChecksNone      = "none" // which is not green
	ChecksPending   = "pending"
	ChecksPassed    = "passed"
	ChecksFailed    = "failed"
	ChecksCancelled = "cancelled"
)

// What the reviews of a pull request come to.
const (
	ReviewNone             = "none"
	ReviewRequired         = "required"
	ReviewApproved         = "approved"
	ReviewChangesRequested = "changes_requested"
)

// The states of a pull request.
const (
	PROpen   = "open"
	PRMerged = "merged"
	PRClosed = "closed"
)

// PR is a task's pull request, as the forge last showed it.
type PR struct {
	Number    int    `json:"number"`
	URL       string `json:"url"`
	State     string `json:"state"`
	Checks    string `json:"checks"`
	Review    string `json:"review"`
	Draft     bool   `json:"draft,omitempty"`
	Conflicts bool   `json:"conflicts,omitempty"`
	InQueue   bool   `json:"in_merge_queue,omitempty"`
	NeedsYou  string `json:"needs_you,omitempty"` // why nothing more happens without the human
}

// prOf returns nil for a field that is no pull request.
func prOf(value any) *PR {
	o := object(value)
	if number(o["number"]) == 0 {
		return nil
	}
	return &PR{
		Number: int(number(o["number"])), URL: o.Text("url"), State: o.Text("state"), Checks: o.Text("checks"), Review: o.Text("review"),
		Draft: o["draft"] == true, Conflicts: o["conflicts"] == true, InQueue: o["in_merge_queue"] == true, NeedsYou: o.Text("needs_you"),
	}
}

// IsOpen reports whether there is a pull request, and it has not ended.
func (p *PR) IsOpen() bool { return p != nil && p.State == PROpen }

// IsUnmerged reports whether there is a pull request, and it is open or closed.
func (p *PR) IsUnmerged() bool { return p != nil && p.State != PRMerged }

// Status is the number and what it waits for, as in "#412 CI failed". It is "" for no pull request.
func (p *PR) Status() string {
	if p == nil {
		return ""
	}
	return fmt.Sprintf("#%d %s", p.Number, p.waitsFor())
}

// InTrouble reports whether the status is one that waiting does not mend.
func (p *PR) InTrouble() bool {
	return p != nil && p.State != PRMerged && (p.State == PRClosed || p.NeedsYou != "" || p.Conflicts ||
		p.Checks == ChecksFailed || p.Checks == ChecksCancelled || p.Review == ReviewChangesRequested)
}

func (p *PR) waitsFor() string {
	switch {
	case p.State != PROpen:
		return p.State
	case p.Conflicts:
		return "conflicts"
	case p.Checks == ChecksFailed:
		return "CI failed"
	case p.Checks == ChecksCancelled:
		return "CI cancelled"
	case p.NeedsYou != "":
		return "needs you"
	case p.InQueue:
		return "in merge queue"
	case p.Checks == ChecksPending:
		return "CI running"
	case p.Review == ReviewChangesRequested:
		return "changes asked"
	case p.Draft:
		return "draft"
	case p.Review == ReviewRequired:
		return "needs review"
	case p.Checks == ChecksNone:
		return "no CI yet"
	}
	return "awaits merge"
}

// IsUnsent reports whether work has been checked, and could not be proposed. Delay says why.
func (t Task) IsUnsent() bool { return t.Landing != nil && t.Landing.Checked && t.Delay != "" }

// FailedHere reports whether the task was returned before its work could be pushed, and not by its pull request.
func (t Task) FailedHere() bool {
	return t.Returned != nil && (t.Returned.Reason == "check" || t.Returned.Reason == "work")
}

// IsSettling reports whether the task's pull request is merged, and it is about to be done.
func (t Task) IsSettling() bool { return t.State == Proposed && t.PR != nil && t.PR.State == PRMerged }
