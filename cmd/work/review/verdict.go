package review

import (
	"context"
	"errors"
	"fmt"

	"ragtime/cmd/app"
	"ragtime/cmd/work"
	"ragtime/cmd/work/task"
	"ragtime/score"
)

// Choices are what the human may add to a landing.
type Choices struct {
	Subject string // if not the look's
	PR      bool   // by a pull request, whatever the settings say
}

// Land puts the work in the queue, and returns the id of its task. That approves the reasons to hold it that the look has.
// If the work is no longer as this look has it, or is held for more, nothing lands and the error is work.ErrChanged.
// Like the other verdicts, it goes on if the human closes the view.
func (l *Look) Land(c Choices) (id string, err error) {
	ctx := context.Background()
	if err := l.Current(ctx); err != nil {
		return "", err
	}
	if id, err = l.App.Work.Land(ctx, l.by(), work.LandRequest{Name: l.Name, Title: c.Subject, PR: c.PR, Shown: &l.Revision}); err != nil {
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
	case t.PR.IsOpen() && t.Why() == "":
		return fmt.Sprintf("%s is proposed: %s", label, t.PR.Status())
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
		err = l.App.Work.Return(app.AtUI, l.Task, text)
	case author.ShellID == "" || !author.Live():
		err = fmt.Errorf("no agent is running for %s, so the notes stay here: start one with rt sh new --worktree --name %s -- CMD", l.Label(), l.Label())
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
	ctx := context.Background()
	if err := l.Current(ctx); err != nil && !errors.Is(err, work.ErrChanged) {
		return "", err
	}
	if t := l.State(); l.Task == "" {
		var discarded work.Discarded
		discarded, err = l.App.Work.Discard(ctx, l.by(), l.Name)
		said = discarded.String()
	} else if t.Landing == nil {
		err = fmt.Errorf("task %s has no work that has not landed", l.Task)
	} else {
		err = l.App.Work.MoveTask(app.AtUI, l.Task, "tasks/failed")
		said = fmt.Sprintf("moved %s to tasks/failed/; its work stays on %s", l.Task, t.Branch)
	}
	if err != nil {
		return "", err
	}
	return said, errors.Join(l.close(), sweep(l.App))
}
