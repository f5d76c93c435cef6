package queue

// This file has all that goes into the machine and comes out of it. It is plain data, and times are in milliseconds.

// Input is what has happened, and how things stand after it.
type Input struct {
	Now      int64    `json:"now"`
	Settings Settings `json:"settings"`
	Line     []Task   `json:"line"` // all that are ready to land, first to last
	Ended    *Ended   `json:"ended"`
	Retry    bool     `json:"retry"` // the human has asked
}

// Settings are those that the machine needs.
type Settings struct {
	Check    string `json:"check,omitempty"` // any text that changes when the check does; "" if there is none
	Parallel int    `json:"parallel,omitempty"`
	Apart    bool   `json:"apart,omitempty"`   // each task is checked alone and handed on, and the target is not moved
	Problem  string `json:"problem,omitempty"` // why nothing may land
}

// A Task is finished work: the changes from Base to Commit.
type Task struct {
	ID     string `json:"id"`
	Commit string `json:"commit"`
	Base   string `json:"base"`
	Weight int    `json:"weight,omitempty"` // how many ordinary tasks' waiting its own is worth
	Slow   bool   `json:"slow,omitempty"`   // it has run out the timeout before, so it goes alone, and last
}

// Answer is what to do.
type Answer struct {
	Cancel   []int               `json:"cancel,omitempty"` // orders
	Start    []Order             `json:"start,omitempty"`
	Verdicts []Verdict           `json:"verdicts,omitempty"`
	Standing map[string]Standing `json:"standing,omitempty"` // of each task that is still in line
	Moving   []string            `json:"moving,omitempty"`   // the tasks that cannot be taken back now
	Delay    *Delay              `json:"delay,omitempty"`    // what the human should hear of
}

// A Step is a kind of job.
type Step string

// The steps.
const (
	Merge Step = "merge" // puts Parts on Onto, or else on the target's tip
	Check Step = "check" // runs the check on Head, which is Tip with Parts on it
	Move  Step = "move"  // moves the target from Tip to Head
	Wait  Step = "wait"  // ends when the target is not at Tip, the checkout's Fingerprint changes, or after Pause
)

// An Order is a job to start.
type Order struct {
	N     int    `json:"n"`
	Step  Step   `json:"step"`
	Tip   string `json:"tip,omitempty"`
	Onto  string `json:"onto,omitempty"`
	Head  string `json:"head,omitempty"`
	Parts []Part `json:"parts,omitempty"`

	Slot  int   `json:"slot"`
	Fresh bool  `json:"fresh,omitempty"` // the slot is to be made anew first
	Limit int64 `json:"limit,omitempty"` // ends the check before its timeout

	Fingerprint string `json:"fingerprint,omitempty"`
	Pause       int64  `json:"pause,omitempty"`
}

// A Part is a task in an order.
type Part struct {
	Task
	Merged  string `json:"merged,omitempty"`  // its commit in the batch
	Sent    string `json:"sent,omitempty"`    // if the target has this commit, the task has landed
	Careful bool   `json:"careful,omitempty"` // the user's checkout was in its way, and may still be
}

// Ended is the end of a job.
type Ended struct {
	N      int     `json:"n"`
	Result *Result `json:"result"` // nil if it failed or was cut off
	Error  string  `json:"error"`  // "" if it was cut off
	Log    string  `json:"log"`
	Output string  `json:"output"` // the end of the log
}

// Result is what a step found.
type Result struct {
	Tip     string `json:"tip,omitempty"`     // where a merge or a wait found the target
	Trouble string `json:"trouble,omitempty"` // why it could not be taken

	Outcomes []Outcome `json:"outcomes,omitempty"` // of a merge, for each part

	Passed   bool     `json:"passed,omitempty"`
	TimedOut bool     `json:"timed_out,omitempty"`
	Took     int64    `json:"took,omitempty"`
	Named    []string `json:"named,omitempty"` // the tasks whose files the log of a failure names

	Landed   bool              `json:"landed,omitempty"`
	Refused  bool              `json:"refused,omitempty"`    // the Trouble is that the remote will not have it
	InTheWay map[string]string `json:"in_the_way,omitempty"` // by task, why it cannot land

	Fingerprint string `json:"fingerprint,omitempty"` // of the checkout, from before it was found in the way
}

// Outcome is how one task merged. It is zero if that depends on whether the tasks before it land.
type Outcome struct {
	Merged    string   `json:"merged,omitempty"` // the commit that it would be on the target
	Landed    bool     `json:"landed,omitempty"` // the target has its Sent commit
	Empty     bool     `json:"empty,omitempty"`
	Missing   bool     `json:"missing,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	InTheWay  string   `json:"in_the_way,omitempty"` // why Merged could not land
}

// A Verdict takes a task out of the line.
type Verdict struct {
	ID        string   `json:"id"`
	Kind      Kind     `json:"kind"`
	Tip       string   `json:"tip,omitempty"`
	Commit    string   `json:"commit,omitempty"`
	Flaky     bool     `json:"flaky,omitempty"` // the same files failed before they passed
	Unchecked bool     `json:"unchecked,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	Log       string   `json:"log,omitempty"`
	Output    string   `json:"output,omitempty"`
}

// Kind is that of a verdict or a delay.
type Kind string

// The kinds of verdict.
const (
	Landed   Kind = "landed"
	Passed   Kind = "passed" // apart
	Empty    Kind = "empty"  // the target has all of it already
	Missing  Kind = "missing"
	Conflict Kind = "conflict"
	Failed   Kind = "failed"
	TimedOut Kind = "timeout"
)

// The kinds of delay.
const (
	BadSettings Kind = "settings"
	CannotMerge Kind = "merge"
	CannotCheck Kind = "check"
	CannotMove  Kind = "move"
	Refused     Kind = "refused"
	InTheWay    Kind = "in_the_way"
	Broken      Kind = "broken" // the target fails by itself, and Why is the log
)

// A Delay is why tasks wait, through no fault of theirs.
type Delay struct {
	Kind Kind   `json:"kind"`
	Why  string `json:"why"`
	Tip  string `json:"tip,omitempty"`
}

// Standing is how a task in line stands.
type Standing struct {
	InRun bool     `json:"in_run"`
	Check *Running `json:"check,omitempty"`
	Delay *Delay   `json:"delay,omitempty"`
}

// Running is a check that has not ended.
type Running struct {
	N     int   `json:"n"`
	Began int64 `json:"began"`
	Usual int64 `json:"usual"` // 0 if none has passed yet
	Tasks int   `json:"tasks"`
}
