package review

import (
	"cmp"
	"strings"
	"time"

	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/score"
)

// Brief is what is known of some work besides its changes. It moves on while the look stays as it was.
type Brief struct {
	// Task is the work's, or the one that it was last handed to the queue as. It may be zero.
	Task task.Task
	// Answer is what the agent last said of this work.
	Answer string
	// Check is the check's verdict, or what is to come in place of one.
	Check   string
	Verdict Verdict
}

// Verdict is how the check has gone.
type Verdict int

// A verdict is Doubtful if there is no check, or if it passed only when run again.
const (
	Awaited Verdict = iota
	Passed
	Doubtful
	Failed
)

// Brief runs no git.
func (l *Look) Brief() (b Brief) {
	if id := cmp.Or(l.Task, l.SubmittedAs); id != "" {
		b.Task, _, _ = task.Get(l.App.Score, id) // without it there is less to say
	}
	b.Answer = strings.TrimSpace(l.answer(b.Task))
	if l.ShellID == "" {
		b.Verdict, b.Check = l.verdict(b.Task)
	}
	return b
}

func (l *Look) verdict(t task.Task) (Verdict, string) {
	settings, err := l.App.Work.Project(l.project).Settings()
	script, _, _ := strings.Cut(strings.TrimSpace(settings.Check), "\n")
	if l.Task == "" && (t.Landing == nil || t.Landing.OutsideTree != l.Tree) {
		t = task.Task{Returned: t.Returned} // the worktree has moved on, and an earlier pass says nothing of it
	}
	switch {
	case t.Returned != nil && (t.Returned.Reason == "check" || t.Returned.Reason == "ci"):
		lines := strings.Split(strings.TrimSpace(t.Returned.Text), "\n")
		const shown = 3 // the last is Ragtime's own
		return Failed, "failed when it last ran: " + strings.Join(lines[max(len(lines)-shown, 0):], " ")
	case len(t.Doubts()) > 0:
		return Doubtful, strings.Join(t.Doubts(), ", ")
	case t.Landed != "" || t.State == task.Proposed:
		return Passed, "passed"
	case t.State == task.Checking:
		return Awaited, "is running"
	case t.State == task.Queued:
		return Awaited, cmp.Or(t.Delay, "waits its turn in the queue")
	case t.State == task.Done:
		return Awaited, ""
	case err != nil:
		return Failed, "cannot run, and nothing lands: " + err.Error()
	case script == "":
		return Doubtful, "none is set, so it would land unchecked"
	}
	return Awaited, "has yet to run: " + script
}

// answer passes over what a worker said of the tasks before and after this one.
func (l *Look) answer(t task.Task) string {
	author := l.Author()
	if l.Task == "" || author.ShellID == "" || cameFromPrompt(t, author) && (author.Task == "" || author.Task == t.ID) {
		return author.LastAnswer
	}
	began, ended := l.turnOf(t)
	answer := ""
	for _, e := range l.App.Agents.Trace(author.ShellID, searched) {
		if e.Answer != "" && e.Time.After(began) {
			if answer = e.Answer; !ended.IsZero() && e.Time.After(ended) { // it ends the turn in which the task was handed in
				break
			}
		}
	}
	return answer
}

// cameFromPrompt reports whether a task is only what rt land made of the work that an agent was started for.
func cameFromPrompt(t task.Task, author agent.Session) bool {
	return t.Landing != nil && t.Landing.Outside != "" && author.Team.Member == ""
}

// searched bounds the events, and the changes to a task, that are looked through.
const searched = 1000

// turnOf is when the task last became active, and when it stopped being so, if it has.
func (l *Look) turnOf(t task.Task) (began, ended time.Time) {
	entries, _ := l.App.Score.History(score.HistoryQuery{Key: score.Key{Table: task.Table, ID: t.ID}, Limit: searched}) // without it no answer is shown
	began = time.Now()
	for _, e := range entries {
		switch was, is := e.Before.Text("state") == task.Active, e.After.Text("state") == task.Active; {
		case e.Reason != "":
		case is && !was:
			began, ended = e.Time, time.Time{}
		case was && !is:
			ended = e.Time
		}
	}
	return began, ended
}
