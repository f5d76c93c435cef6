package trace

import (
	"cmp"
	"strings"
	"time"
)

// The events that a reader of a trace tells apart.
const (
	Prompt     = "user-prompt-submit"
	ToolCall   = "pre-tool-use"
	Permission = "permission-request"
	ToolResult = "post-tool-use"
	TurnEnd    = "stop"
	Interrupt  = "interrupt"
)

// Outcome is how a tool call stands.
type Outcome string

// The outcomes. A call has NoResult if its turn ended without one, as when the human said no.
const (
	Running   Outcome = "running"
	Asking    Outcome = "asks you"
	Succeeded Outcome = "ok"
	Failed    Outcome = "failed"
	Ended     Outcome = "ended" // well or not
	Denied    Outcome = "denied"
	NoResult  Outcome = "no result"
)

// Step is an event, or all the events of one tool call. Time is that of the first.
type Step struct {
	Entry
	Outcome Outcome       // "" for what is no tool call
	Took    time.Duration // from the call to its result
}

// Name is the tool's, or says what else the step is.
func (s Step) Name() string {
	switch {
	case s.Outcome != "":
		return s.Tool
	case s.Event == Prompt:
		return "prompt"
	case s.Answer != "":
		return "answer"
	case s.Event == TurnEnd:
		return "turn ends"
	}
	return s.Event
}

// Text is the one line that tells most.
func (s Step) Text() string {
	return cmp.Or(strings.Join(strings.Fields(s.Answer), " "), s.Summary)
}

// LastLine is the last that a tool printed.
func (s Step) LastLine() string {
	output := strings.TrimSpace(s.Output)
	return strings.Join(strings.Fields(output[strings.LastIndexByte(output, '\n')+1:]), " ")
}

// Steps joins the events of each tool call. Not every CLI gives a call an id, so it goes by its tool and its summary.
func Steps(entries []Entry) (steps []Step) {
	type call struct{ tool, summary string }
	open := map[string]map[call][]int{} // by shell id, the steps that await their result
	for _, e := range entries {
		switch e.Event {
		case ToolCall, Permission, ToolResult:
			if open[e.ShellID] == nil {
				open[e.ShellID] = map[call][]int{}
			}
			key := call{e.Tool, e.Summary}
			waiting := open[e.ShellID][key]
			if e.Event == ToolCall || len(waiting) == 0 {
				waiting, steps = append(waiting, len(steps)), append(steps, Step{Entry: e})
			}
			if last := len(waiting) - 1; steps[waiting[last]].take(e) {
				waiting = waiting[:last]
			}
			open[e.ShellID][key] = waiting
			continue
		case TurnEnd, Interrupt, Prompt, "session-end":
			for _, waiting := range open[e.ShellID] {
				for _, i := range waiting {
					steps[i].Outcome = NoResult // a subagent's may still come
				}
			}
		}
		steps = append(steps, Step{Entry: e})
	}
	return steps
}

// take adds one of the call's events, and reports whether it is the last.
func (s *Step) take(e Entry) (over bool) {
	if e.Decision != "" {
		s.Decision, s.Reason = e.Decision, e.Reason
	}
	switch {
	case e.Event == ToolResult:
		s.Outcome, s.Took, s.Failed, s.Output = Succeeded, e.Time.Sub(s.Time), e.Failed, e.Output
		if e.Failed {
			s.Outcome = Failed
		} else if e.MayHaveFailed {
			s.Outcome = Ended
		}
		return true
	case e.Decision == "deny":
		s.Outcome = Denied
		return true
	case e.Event == Permission && e.Decision != "approve", e.Decision == "ask":
		s.Outcome = Asking
	default:
		s.Outcome = Running
	}
	return false
}
