package overview

import (
	"testing"

	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
)

func TestAnAgentThatHasStoppedIsFinishedOnlyIfNothingIsLeftOpen(t *testing.T) {
	returned := task.Task{State: task.Active, Returned: &task.Returned{Reason: "check"}}
	for _, c := range []struct {
		holds, said   string
		work          task.Task
		doing, remark string
	}{
		{said: "Done.", doing: "finished", remark: "Done."},
		{said: "Cents or euros?", doing: "asking", remark: "Cents or euros?"},
		{holds: "a", said: "Done.", doing: "stalled", remark: "Done."},
		{holds: "a", said: "Done.", work: returned, doing: "stalled", remark: "returned by the check; Done."},
		{holds: "a", work: returned, doing: "stalled", remark: "returned by the check"},
	} {
		a := Agent{Session: agent.Session{State: agent.Idle, Task: c.holds, LastAnswer: c.said}, Unseen: true, Work: c.work}
		if a.Doing() != c.doing || a.Remark() != c.remark {
			t.Errorf("it is %q (%q), want %q (%q)", a.Doing(), a.Remark(), c.doing, c.remark)
		}
	}
}
