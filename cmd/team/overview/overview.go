// Package overview is the agents and the landing queue at one moment, as the overview and rt ls show them.
package overview

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"ragtime/cmd/app"
	"ragtime/cmd/work/task"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/score"
)

const (
	exitedShown = 3
	// mostInState bounds what is read of the queue, so that a long one costs no more than a short one.
	mostInState = 50
)

// Finished is the state that is shown for an idle agent whose last turn the human has not seen.
const Finished = "finished"

// Overview is the agents, those that need the human first, and the tasks on their way to the target.
type Overview struct {
	Agents []Agent
	Queue  []task.Task
	// Waiting counts the tasks in each of task.LandingStates. Queue has only the first of a long line.
	Waiting         map[string]int
	SeveralProjects bool
}

// Agent is a session and what it works on.
type Agent struct {
	agent.Session
	Unseen bool
	// Work is the task that it holds, or else the last that it has handed in and that has not landed. It may be zero.
	Work task.Task
}

// Read runs no git. Measure has what only git knows.
func Read(a *app.App) (o Overview, err error) {
	o.Waiting = map[string]int{}
	projects := map[string]bool{}
	for _, state := range task.LandingStates {
		where := score.Filter{"state": state}
		count, countErr := a.Score.Count(task.Table, where)
		if err = errors.Join(err, countErr); count == 0 {
			continue
		}
		records, queryErr := a.Score.Query(task.Table, score.Query{Where: where, Limit: mostInState})
		o.Waiting[state], err = count, errors.Join(err, queryErr)
		for _, r := range records {
			o.Queue = append(o.Queue, task.Of(r.Data))
			projects[r.Data.Text("project")] = true
		}
	}
	unseen := Unseen(a)
	for _, session := range Listed(a, a.Agents.List()) {
		row := Agent{Session: session, Unseen: unseen[session.ShellID]}
		for _, t := range o.Queue {
			if t.OwnerID == session.ShellID || session.Worktree != "" && t.Landing != nil && t.Landing.Outside == session.Worktree {
				row.Work = t
			}
		}
		if session.Task != "" {
			var getErr error
			row.Work, _, getErr = task.Get(a.Score, session.Task)
			err = errors.Join(err, getErr)
		}
		o.Agents = append(o.Agents, row)
		projects[session.Project] = true
	}
	delete(projects, "")
	o.SeveralProjects = len(projects) > 1
	slices.SortStableFunc(o.Agents, func(a, b Agent) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return o, err
}

// Unseen has, by shell id, the agents whose finished turn the human has not seen, or that a rule says have stopped on their task.
func Unseen(a *app.App) map[string]bool {
	unseen := map[string]bool{}
	for _, item := range a.Attention.Items() {
		if item.Kind == attention.Finished || item.Kind == attention.Waiting && path.Dir(item.Path) == path.Join(task.Root, task.Active) {
			unseen[item.ShellID] = true
		}
	}
	return unseen
}

// IsAgent takes in a plain command that is treated as one: it has a worktree of its own, a task or mail.
func IsAgent(s agent.Session) bool {
	return s.Agent != "" || s.Team.Member != "" || s.Resumable || s.Live() && (s.Task != "" || s.Unread > 0 || s.Worktree != "" && !s.Interactive)
}

// Listed picks the agents that are live or wait in a pane to be resumed, and the last few others that were not discarded, by project.
func Listed(a *app.App, sessions []agent.Session) []agent.Session {
	hasPane := func(s agent.Session) bool {
		pane, err := a.Pane(s.ShellID)
		return err == nil && !pane.Info().Closed
	}
	var live, exited []agent.Session
	for _, s := range sessions {
		switch {
		case !IsAgent(s):
		case s.Live() || s.Resumable && hasPane(s):
			live = append(live, s)
		case !s.Discarded:
			exited = append(exited, s)
		}
	}
	listed := append(live, exited[max(0, len(exited)-exitedShown):]...)
	slices.SortStableFunc(listed, func(a, b agent.Session) int { return cmp.Compare(a.Project, b.Project) })
	return listed
}

// urgency is the same for working and idle, so that rows do not change places with every turn.
func (a Agent) urgency() int {
	switch {
	case a.State == agent.NeedsYou:
		return 0
	case a.Shown() == Finished:
		return 1
	case a.State == agent.Limited:
		return 2
	case a.Live():
		return 3
	}
	return 4
}

// Shown is the agent's state, or Finished.
func (a Agent) Shown() string {
	if a.State == agent.Idle && a.Unseen {
		return Finished
	}
	return string(a.State)
}

// Doing is Shown in plain words.
func (a Agent) Doing() string {
	switch {
	case a.State == agent.NeedsYou:
		return "needs you"
	case a.Shown() == Finished && agent.IsQuestion(agent.LastWords(a.LastAnswer)):
		return "asking"
	case a.Shown() == Finished && a.Task != "":
		return "stalled"
	case a.State == agent.Shell && !a.Interactive:
		return "running"
	}
	return a.Shown()
}

// WantsAttention reports whether the agent has stopped for something that the human should know.
func (a Agent) WantsAttention() bool { return a.urgency() < 3 || a.NoHooks != "" }

// Remark says in a line what the agent asks, waits for or is at, or what it last said.
func (a Agent) Remark() string {
	switch {
	case a.State == agent.Limited && !a.Until.IsZero():
		return a.Until.Local().Format("a usage limit stops it until Mon 15:04")
	case a.NoHooks != "":
		return "no hooks: " + a.NoHooks
	case a.State == agent.Idle && a.Task != "" && a.Work.Returned != nil: // its words may be from before that, and say that all is well
		return strings.TrimSuffix(a.Work.Why()+"; "+agent.LastWords(a.LastAnswer), "; ")
	case a.State == agent.Idle && a.LastAnswer != "":
		return agent.LastWords(a.LastAnswer)
	}
	return a.Detail
}

// Tally counts the agents by what they are doing, as in "1 needs you", "7 working".
func (o Overview) Tally() (parts []string) {
	counts, order := map[string]int{}, []string{}
	for _, a := range o.Agents {
		if counts[a.Doing()]++; counts[a.Doing()] == 1 {
			order = append(order, a.Doing())
		}
	}
	for _, doing := range order {
		count := counts[doing]
		if count > 1 {
			doing = strings.Replace(doing, "needs", "need", 1)
		}
		parts = append(parts, fmt.Sprint(count, " ", doing))
	}
	return parts
}

// QueueTally counts the queue by state, as in "2 in review", "1 checking".
func (o Overview) QueueTally() (parts []string) {
	for _, state := range task.LandingStates {
		if count := o.Waiting[state]; count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", task.StateWords(state)))
		}
	}
	return parts
}

// Age is a length of time in at most five cells, as in "<1m", "12m", "3h05m" or "4d".
func Age(d time.Duration) string {
	switch minutes := int(d.Minutes()); {
	case minutes < 1:
		return "<1m"
	case minutes < 60:
		return fmt.Sprint(minutes, "m")
	case minutes < 10*60:
		return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
	case minutes < 48*60:
		return fmt.Sprint(minutes/60, "h")
	default:
		return fmt.Sprint(minutes/(24*60), "d")
	}
}
