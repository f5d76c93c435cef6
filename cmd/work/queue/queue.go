// Package queue decides what the merge queue does next. It is a pure state machine: it runs no git and reads no clock.
//
// The rule builtin:landing-queue keeps one Machine for each target, and steps it within the transaction of each event.
// It gives the machine the line of tasks and the end of each job, starts the jobs that the machine orders (package steps
// has them), and words its verdicts. These hold whatever happens:
//
//   - The target is moved only to a commit that has passed the check, and only from the tip that it was merged onto.
//   - A task is blamed only if the check failed on a commit that passes plus that task alone. Unless that was a
//     timeout, it has also failed a second time with the task in it.
//   - No batch is checked whose failure follows from an earlier one.
//   - While a task is in line, a job is running, or the settings have a problem.
package queue

import (
	"encoding/json"
	"slices"
)

// Machine is the state of one target's queue. The zero value is an empty one. Times are in milliseconds.
type Machine struct {
	Settings Settings  `json:"settings,omitzero"`
	Line     []*entry  `json:"line,omitempty"`
	Runs     []*run    `json:"runs,omitempty"` // oldest first
	Failures []failure `json:"failures,omitempty"`
	Orders   int       `json:"orders,omitempty"` // how many it has given
	Target   target    `json:"target,omitzero"`
	History  history   `json:"history,omitzero"`
	Trouble  *trouble  `json:"trouble,omitempty"`
	Way      way       `json:"way,omitzero"`
	Wait     *Order    `json:"wait,omitempty"`  // the one that is running
	Pause    int64     `json:"pause,omitempty"` // how long to wait before trying again unprompted

	now    int64
	answer Answer
}

// An entry is a task in line, and what has been learnt of it.
type entry struct {
	Task
	Waited   int    `json:"waited,omitempty"`  // how many checks have ended since it came
	Cleared  bool   `json:"cleared,omitempty"` // it has passed, on a tip that has since moved
	Tried    bool   `json:"tried,omitempty"`   // it has not mended the broken target
	Clash    bool   `json:"clash,omitempty"`   // it does not merge with a task that is being checked
	InTheWay string `json:"in_the_way,omitempty"`
	Parked   bool   `json:"parked,omitempty"` // nothing has changed since it was found in the way
	Sent     string `json:"sent,omitempty"`   // its commit in the last move, which may have reached the target unseen

	left bool // it is kept only for its move to end
}

// A run takes a batch through its stages. With no tasks, it checks the bare target.
type run struct {
	Stage   stage    `json:"stage"`
	Order   int      `json:"order,omitempty"` // that of its job
	Slot    int      `json:"slot,omitempty"`
	Tip     string   `json:"tip,omitempty"`
	Tasks   []string `json:"tasks,omitempty"`
	Commits []string `json:"commits,omitempty"` // one for each task that is merged, each on the one before
	Began   int64    `json:"began,omitempty"`   // when its check did
	Cut     bool     `json:"cut,omitempty"`     // its check has less than the whole timeout
	Sound   bool     `json:"sound,omitempty"`   // Tip passed, before the target moved on
}

type stage string

const (
	merging  stage = "merging"
	checking stage = "checking"
	passed   stage = "passed"
	moving   stage = "moving"
)

func (r *run) head() string {
	if len(r.Commits) == 0 {
		return r.Tip
	}
	return r.Commits[len(r.Commits)-1]
}

// target is what is known of the branch.
type target struct {
	Tip     string `json:"tip,omitempty"`
	Green   string `json:"green,omitempty"`   // the commit that passed last, while that is believed
	Since   int64  `json:"since,omitempty"`   // when it did
	Streak  int    `json:"streak,omitempty"`  // failures since the last pass
	Renewed bool   `json:"renewed,omitempty"` // Tip has failed once, and so the slots are made anew
	Stale   []int  `json:"stale,omitempty"`   // the slots that have yet to be
	Broken  string `json:"broken,omitempty"`  // the log of Tip's failure after that
}

// trouble is a step that failed through no fault of any task.
type trouble struct {
	Delay
	Stalled bool `json:"stalled,omitempty"` // it is not yet time to try again
}

// way is the user's checkout when it last kept a commit from landing.
type way struct {
	Head        string `json:"head,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// Step takes in what has happened, and says what to do.
func (m *Machine) Step(in Input) Answer {
	m.now, m.answer = in.Now, Answer{}
	m.takeLine(in.Line)
	m.doubtGreen()
	if in.Ended != nil {
		m.ended(*in.Ended)
	}
	if m.runAt(moving) == nil {
		m.remove(func(e *entry) bool { return e.left })
		m.takeSettings(in.Settings)
	}
	if in.Retry {
		m.retry()
	}
	m.blame()
	m.plan()
	m.wait()
	m.report()
	return m.answer
}

// StepJSON is Step for the rules. The request is an Input with the "machine", and the reply an Answer with it.
func StepJSON(request []byte) ([]byte, error) {
	var in struct {
		Input
		Machine Machine `json:"machine"`
	}
	if err := json.Unmarshal(request, &in); err != nil {
		return nil, err
	}
	answer := in.Machine.Step(in.Input)
	return json.Marshal(struct {
		Answer
		Machine Machine `json:"machine"`
	}{answer, in.Machine})
}

// takeLine forgets the tasks that have left or changed, and follows the new order.
func (m *Machine) takeLine(line []Task) {
	given := map[string]Task{}
	for _, t := range line {
		given[t.ID] = t
	}
	move := m.runAt(moving)
	m.remove(func(e *entry) bool {
		e.left = given[e.ID].Commit != e.Commit || given[e.ID].Base != e.Base
		return e.left && (move == nil || !slices.Contains(move.Tasks, e.ID))
	})
	known := map[string]*entry{}
	for _, e := range m.Line {
		known[e.ID] = e
	}
	m.Line = slices.DeleteFunc(m.Line, func(e *entry) bool { return !e.left })
	for _, t := range line {
		switch e := known[t.ID]; {
		case e == nil:
			m.Line = append(m.Line, &entry{Task: t})
			if m.Trouble != nil && m.Trouble.Kind == CannotCheck { // it may mend what setup needs
				m.Trouble.Stalled = false
			}
		case !e.left:
			e.Task = t
			m.Line = append(m.Line, e)
		}
	}
}

// takeSettings starts over if what a pass means has changed.
func (m *Machine) takeSettings(s Settings) {
	s.Parallel = max(s.Parallel, 1)
	if s.Check != m.Settings.Check || s.Problem != "" {
		m.drop(func(*run) bool { return true })
	}
	if s.Check != m.Settings.Check {
		m.Failures, m.History.Usual = nil, 0
		m.seeTarget(target{Tip: m.Target.Tip})
	}
	m.Settings = s
}

// retry tries all again that was given up on, since the human may have mended it.
func (m *Machine) retry() {
	m.Trouble, m.Pause = nil, 0
	m.unpark()
	if m.Target.Broken != "" {
		m.seeTarget(target{Tip: m.Target.Tip})
	}
}

func (m *Machine) seeTarget(t target) {
	m.Target = t
	for _, e := range m.Line {
		e.Tried = false
	}
}

func (m *Machine) unpark() {
	for _, e := range m.Line {
		e.Parked = false
	}
}

func (m *Machine) entry(id string) *entry {
	return m.Line[slices.IndexFunc(m.Line, func(e *entry) bool { return e.ID == id })]
}

// runAt returns a run that is at a stage, or nil. Only one at a time is merging or moving.
func (m *Machine) runAt(s stage) *run {
	for _, r := range m.Runs {
		if r.Stage == s {
			return r
		}
	}
	return nil
}

// drop ends runs, and cancels their jobs. A move cannot be taken back.
func (m *Machine) drop(which func(*run) bool) {
	m.Runs = slices.DeleteFunc(m.Runs, func(r *run) bool {
		if r.Stage == moving || !which(r) {
			return false
		}
		m.cancel(r.Order)
		for _, e := range m.Line {
			e.Clash = false
		}
		return true
	})
}

func (m *Machine) dropRun(r *run) { m.drop(func(other *run) bool { return other == r }) }

// remove takes tasks out of the line unlanded, with the runs that they are in and the failures that they may explain.
func (m *Machine) remove(which func(*entry) bool) {
	m.Line = slices.DeleteFunc(m.Line, func(e *entry) bool {
		if !which(e) {
			return false
		}
		m.Runs = slices.DeleteFunc(m.Runs, func(r *run) bool {
			has := slices.Contains(r.Tasks, e.ID)
			if has {
				m.cancel(r.Order)
			}
			return has
		})
		m.explain(e.ID)
		return true
	})
}

// judge gives a task its verdict, with which it leaves.
func (m *Machine) judge(v Verdict) {
	m.answer.Verdicts = append(m.answer.Verdicts, v)
	m.remove(func(e *entry) bool { return e.ID == v.ID })
}

func (m *Machine) order(o Order) int {
	m.Orders++
	o.N = m.Orders
	m.answer.Start = append(m.answer.Start, o)
	return o.N
}

func (m *Machine) cancel(order int) {
	if order != 0 {
		m.answer.Cancel = append(m.answer.Cancel, order)
	}
}

func within(some, all []string) bool {
	return len(some) <= len(all) && !slices.ContainsFunc(some, func(id string) bool { return !slices.Contains(all, id) })
}

func without(all []string, some ...string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(id string) bool { return slices.Contains(some, id) })
}
