package review

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"ragtime/cmd/app"
	"ragtime/cmd/command"
	"ragtime/cmd/team"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

// call is the human's, and goes on if they close the view.
func (l *Look) call(out io.Writer) *command.Call {
	return &command.Call{Context: context.Background(), Home: l.App.Home, App: l.App, Actor: app.AtUI, Caller: l.caller, Stdout: out, Stderr: out}
}

// Land puts the work in the queue, and returns the id of its task. If the work is no longer as this look has it,
// nothing lands and the error is team.ErrChanged.
func (l *Look) Land() (id string, err error) {
	call := l.call(io.Discard)
	if err := l.Current(call.Context); err != nil {
		return "", err
	}
	if id, err = team.LandAsShown(call, l.Name, l.Work); err != nil {
		return "", err
	}
	return id, l.close()
}

// close ends a review that needs no second look.
func (l *Look) close() error {
	notes, err := l.Notes()
	for _, n := range notes {
		err = errors.Join(err, l.App.Score.Remove(task.Ragtime, n.path()))
	}
	return errors.Join(err, l.remember(true))
}

// Outcome waits until the queue is done with a task, and says what became of it.
func (l *Look) Outcome(id string) string {
	label := l.Label()
	t, err := l.App.Work.Follow(context.Background(), id, func(t task.Task) bool { return !t.IsLanding() || t.Delay != "" })
	switch {
	case err != nil:
		return ""
	case t.Landed != "":
		return fmt.Sprintf("%s landed on %s as %.7s", label, t.LandedOn, t.Landed)
	case t.Why() != "":
		return fmt.Sprintf("%s has not landed: %s", label, t.Why())
	}
	return ""
}

// Return gives the author these words and notes as one message. A finished task is theirs again.
func (l *Look) Return(words string, notes []Placed) (said string, err error) {
	text, author := message(words, notes), l.Author()
	switch t := l.State(); {
	case l.Task != "" && t.State != task.Active:
		err = team.Return(l.call(io.Discard), l.Task, text)
	case author.ShellID == "" || !author.Live():
		err = fmt.Errorf("no agent is running for %s, so the notes stay here: start one with rt sh new --worktree --name %s -- CMD", l.Label(), l.Name)
	default:
		_, err = l.App.Send(app.AtUI, author.ShellID, text, false)
	}
	if err != nil {
		return "", err
	}
	for _, n := range notes {
		if moved := n.moveTo(l.App.Score, sent); !errors.Is(moved, score.NotFound) {
			err = errors.Join(err, moved)
		}
	}
	return "returned " + l.Label(), errors.Join(err, l.remember(true))
}

// Discard throws the work away, and says how to get it back.
func (l *Look) Discard() (said string, err error) {
	var out strings.Builder
	call := l.call(&out)
	if err := l.Current(call.Context); err != nil && !errors.Is(err, team.ErrChanged) {
		return "", err
	}
	if t := l.State(); l.Task == "" {
		err = team.Discard(call, l.Name)
		said, _, _ = strings.Cut(out.String(), "\n")
	} else if t.Landing == nil {
		err = fmt.Errorf("task %s has no work that has not landed", l.Task)
	} else {
		err = team.MoveTask(call, l.Task, "tasks/failed")
		said = fmt.Sprintf("moved %s to tasks/failed/; its work stays on %s", l.Task, t.Branch)
	}
	if err != nil {
		return "", err
	}
	return said, errors.Join(l.close(), sweep(l.App))
}
