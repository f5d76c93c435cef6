package rulefile

import (
	"slices"
	"time"

	"ragtime/rules/jobs"
	"ragtime/rules/lib"
)

// Test is one of a rule's own examples.
type Test struct {
	Name   string    `yaml:"name"`
	Agents []Session `yaml:"agents"`
	Steps  []Step    `yaml:"steps"`
}

// Session is a session that a test pretends to have.
type Session struct {
	lib.Session `yaml:",inline"`
	Screen      string `yaml:"screen"`
	Access      string `yaml:"access"`
}

// Step does one thing, or none, and then checks what it expects.
type Step struct {
	Agents []Session     `yaml:"agents"` // added or changed first
	Wait   time.Duration `yaml:"wait"`   // moves the clock on first
	As     string        `yaml:"as"`

	Write  string `yaml:"write"`
	Body   any    `yaml:"body"` // a string is written as it is
	Move   string `yaml:"move"`
	To     string `yaml:"to"`
	Delete string `yaml:"delete"`
	Event  string `yaml:"event"`
	With   Fields `yaml:"with"`

	Refused string `yaml:"refused"` // part of the reason
	Expect  Expect `yaml:"expect"`
}

// Fields are those of an event that a test fires.
type Fields struct {
	Table        string         `yaml:"table"`
	Key          string         `yaml:"key"`
	ID           string         `yaml:"id"`
	Project      string         `yaml:"project"`
	Cwd          string         `yaml:"cwd"`
	ToolName     string         `yaml:"tool_name"`
	ToolInput    any            `yaml:"tool_input"`
	ToolResponse any            `yaml:"tool_response"`
	Prompt       string         `yaml:"prompt"`
	Status       map[string]any `yaml:"status"`
	Command      string         `yaml:"command"`
	Args         map[string]any `yaml:"args"`
	Via          string         `yaml:"via"`
	Text         string         `yaml:"text"`
	Reason       string         `yaml:"reason"`
	Restart      bool           `yaml:"restart"`
	Job          Job            `yaml:"job"`
	Extra        map[string]any `yaml:"extra"`
}

// Job is the result that a test gives to a job that a rule has started.
type Job struct {
	Command string       `yaml:"command"` // part of it; the oldest such job ends
	Outcome jobs.Outcome `yaml:"outcome"` // by default ok, or failed if there is a status
	Status  int          `yaml:"status"`
	Output  string       `yaml:"output"`
	Result  any          `yaml:"result"`
}

// Expect is what should hold after a step. What is left out is not checked. A mapping matches if the
// fields that it has do; null means absent.
type Expect struct {
	Files   map[string]any            `yaml:"files"`
	List    map[string][]string       `yaml:"list"`
	Records map[string]map[string]any `yaml:"records"`

	// All that the step caused, in order; a text need only be part of the real one.
	Nudges  []Nudge  `yaml:"nudges"`
	Notices []string `yaml:"notices"`
	Spawns  []string `yaml:"spawns"`
	Kills   []string `yaml:"kills"`
	Jobs    []string `yaml:"jobs"`
	Cancels []string `yaml:"cancels"` // by the command of the job
	// Waiting is every nudge so far that is neither delivered nor withdrawn.
	Waiting []Nudge `yaml:"waiting"`

	Decision string   `yaml:"decision"` // approve, ask, deny or none
	Reason   string   `yaml:"reason"`
	Context  []string `yaml:"context"`
	Answer   any      `yaml:"answer"` // none for no answer
}

// Nudge is an expected nudge.
type Nudge struct {
	To   string `yaml:"to"`
	Text string `yaml:"text"`
	From string `yaml:"from"` // if given
	Now  bool   `yaml:"now"`
}

func (r *Rule) checkTests() error {
	for i, test := range r.Tests {
		at := Path{"tests"}.Item(i)
		if test.Name == "" || len(test.Steps) == 0 {
			return r.Errorf(at, "a test needs a `name` and `steps`")
		}
		for j, step := range test.Steps {
			if err := r.checkStep(step, at.Key("steps").Item(j)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Rule) checkStep(s Step, at Path) error {
	actions := slices.DeleteFunc([]string{s.Write, s.Move, s.Delete, s.Event}, func(a string) bool { return a == "" })
	switch {
	case len(actions) > 1:
		return r.Errorf(at, "a step does one of write, move, delete and event: start the next with a dash")
	case (s.Move == "") != (s.To == ""):
		return r.Errorf(at, "`move` and `to` go together")
	case s.Body != nil && s.Write == "":
		return r.Errorf(at.Key("body"), "`body` goes with `write`")
	case !slices.Contains([]jobs.Outcome{"", jobs.OK, jobs.Failed, jobs.TimedOut, jobs.Cancelled, jobs.Lost}, s.With.Job.Outcome):
		return r.Errorf(at.Key("with", "job", "outcome"), "an outcome is ok, failed, timeout, cancelled or lost")
	case IsRecordEvent(s.Event):
		return r.Errorf(at.Key("event"), "%s comes from a step that has write, move or delete", s.Event)
	case s.Event != "" && !slices.Contains(eventTypes(), s.Event):
		return r.unknownEvent(at.Key("event"), s.Event)
	}
	return nil
}
