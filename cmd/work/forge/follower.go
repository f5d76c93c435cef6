package forge

import (
	"cmp"
	"slices"
	"strings"

	"ragtime/cmd/work/task"
)

// Memory is what has been seen of one pull request, and what has been told of it.
type Memory struct {
	// Told names each event that has been passed on. It only grows, so nothing that flaps is told twice.
	Told []string `json:"told,omitempty"`

	// What was last read in full, so that it need not be read again.
	ChecksStamp  string `json:"checks_stamp,omitempty"`
	RemarksStamp string `json:"remarks_stamp,omitempty"`

	// How things stood at Head.
	Head      string     `json:"head,omitempty"`
	Checks    string     `json:"checks,omitempty"`
	Conflicts bool       `json:"conflicts,omitempty"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`

	// Elsewhere is its base, if that is no longer the task's target.
	Elsewhere string `json:"elsewhere,omitempty"`

	// Withheld says that there may be news which the author could not be given.
	Withheld bool `json:"withheld,omitempty"`
}

// Obstacle is something in a pull request's way that is not its author's to mend.
type Obstacle struct {
	Kind string `json:"kind"`
	What string `json:"what"` // the check's name, or the merge queue's reason
}

// The kinds of Obstacle.
const (
	Cancelled   = "cancelled"
	FailsOnBase = "fails_on_base"
	Dequeued    = "dequeued"
)

// Sight is one look at a pull request.
type Sight struct {
	Glance
	Checks  *Checks // nil unless they were read
	Remarks []Remark
	Heard   bool // Remarks were read

	// Listening is whether the author can be given news. Until then it is kept back, and may go stale.
	Listening bool
	ListenTo  []string // whose remarks count, besides the insiders'
}

// News is what a Sight adds to what has been told.
type News struct {
	// For the author.
	Failed   []Check  `json:"failed,omitempty"`
	Conflict bool     `json:"conflict,omitempty"`
	Remarks  []Remark `json:"remarks,omitempty"`

	// For the human alone.
	Outsiders []Remark `json:"outsiders,omitempty"`
	Approvals []Remark `json:"approvals,omitempty"`
}

// Wants says what is worth reading after a glance.
func (m Memory) Wants(g Glance, listening bool) (checks, remarks bool) {
	if g.State != task.PROpen {
		return false, false
	}
	due := listening && m.Withheld
	return due || g.Head != m.Head || g.ChecksStamp != m.ChecksStamp, g.RemarksStamp != "" && (due || g.RemarksStamp != m.RemarksStamp)
}

// Knows reports whether a remark has been passed on.
func (m Memory) Knows(id string) bool { return slices.Contains(m.Told, id) }

// See returns the memory to keep if the news is passed on. If it is not, the old one will yield it again.
func (m Memory) See(s Sight) (Memory, News) {
	if s.State != task.PROpen {
		return m, News{}
	}
	f := follower{Memory: m, Sight: s}
	f.Told = slices.Clone(m.Told)
	if checks, remarks := m.Wants(s.Glance, s.Listening); s.Listening && (!checks || s.Checks != nil) && (!remarks || s.Heard) {
		f.Withheld = false
	}
	if s.Head != m.Head {
		f.Head, f.Memory.Checks, f.ChecksStamp, f.Conflicts, f.Obstacles = s.Head, task.ChecksNone, "", false, nil
	}
	if s.Mergeable != NotYetKnown {
		f.Conflicts = s.Mergeable == Conflicting
	}
	f.news.Conflict = s.Mergeable == Conflicting && f.tellAuthor("conflict "+s.Head)
	if s.Checks != nil && s.Checks.Head == s.Head {
		f.ChecksStamp = s.ChecksStamp
		f.judge(*s.Checks)
	}
	if s.Heard {
		f.RemarksStamp = s.RemarksStamp
		f.sort(s.Remarks)
	}
	return f.Memory, f.news
}

// Status is the task's `pr`, but for what the rules add.
func (m Memory) Status(number int, g Glance) task.PR {
	return task.PR{
		Number: number, URL: g.URL, State: g.State, Checks: cmp.Or(m.Checks, task.ChecksNone), Review: g.Review,
		Draft: g.Draft, Conflicts: m.Conflicts && g.State == task.PROpen, InQueue: g.InQueue,
	}
}

// A follower is one call of See.
type follower struct {
	Memory
	Sight
	news News
}

// tell reports whether an event is new, and counts it as told.
func (f *follower) tell(event string) bool {
	if f.Knows(event) {
		return false
	}
	f.Told = append(f.Told, event)
	return true
}

func (f *follower) tellAuthor(event string) bool {
	if !f.Listening && !f.Knows(event) {
		f.Withheld = true
		return false
	}
	return f.tell(event)
}

// judge goes by the required checks if there are any, and else by all.
func (f *follower) judge(c Checks) {
	counted := slices.DeleteFunc(slices.Clone(c.Runs), func(run Check) bool { return !run.Required })
	if len(counted) == 0 && len(c.Required) == 0 {
		counted = c.Runs
	}
	states := map[string]bool{}
	for _, name := range c.Required {
		if len(c.Runs) > 0 && !slices.ContainsFunc(c.Runs, func(run Check) bool { return run.Name == name }) {
			states[task.ChecksPending] = true
		}
	}
	f.Obstacles = nil
	var cancelled []Obstacle
	for _, run := range counted {
		states[run.State] = true
		excuse := "excused " + run.ID // it holds for that run, even after the base is mended
		switch {
		case run.State == task.ChecksCancelled:
			cancelled = append(cancelled, Obstacle{Cancelled, run.Name})
		case run.State != task.ChecksFailed:
		case f.Knows(excuse) || slices.Contains(c.FailOnBase, run.Name):
			f.tell(excuse)
			f.Obstacles = append(f.Obstacles, Obstacle{FailsOnBase, run.Name})
		case f.tellAuthor(strings.Join([]string{"failed", c.Head, run.Workflow, run.Name}, " ")):
			f.news.Failed = append(f.news.Failed, run)
		}
	}
	if !states[task.ChecksFailed] { // else they may have been cancelled because of that failure
		f.Obstacles = cancelled
	}
	if c.Dequeued != "" && !f.InQueue {
		f.Obstacles = append(f.Obstacles, Obstacle{Dequeued, c.Dequeued})
	}
	f.Memory.Checks = task.ChecksNone
	for _, state := range []string{task.ChecksPassed, task.ChecksPending, task.ChecksCancelled, task.ChecksFailed} { // the worst last
		if states[state] {
			f.Memory.Checks = state
		}
	}
}

// sort gives each new remark to the author, to the human, or to nobody.
func (f *follower) sort(remarks []Remark) {
	for i, r := range remarks {
		counts := r.Insider || slices.ContainsFunc(f.ListenTo, func(login string) bool { return strings.EqualFold(login, r.Author) })
		switch {
		case r.Resolved:
		case r.Text == "" && (r.Verdict != ChangesRequested || hasComments(r, remarks)):
			f.tell(r.ID) // it says nothing by itself
		case !counts:
			if f.tell(r.ID) {
				f.news.Outsiders = append(f.news.Outsiders, r)
			}
		case r.Verdict == Approved || r.Verdict == ChangesRequested && approves(r.Author, remarks[i:]):
			if f.tell(r.ID) && r.Text != "" {
				f.news.Approvals = append(f.news.Approvals, r)
			}
		case f.tellAuthor(r.ID):
			f.news.Remarks = append(f.news.Remarks, r)
		}
	}
}

func hasComments(review Remark, remarks []Remark) bool {
	return slices.ContainsFunc(remarks, func(r Remark) bool { return r.Review == review.ID && r.ID != review.ID })
}

// approves reports whether someone's last verdict among the remarks is an approval.
func approves(author string, remarks []Remark) bool {
	for _, r := range slices.Backward(remarks) {
		if r.Author == author && r.Verdict != Commented {
			return r.Verdict == Approved
		}
	}
	return false
}
