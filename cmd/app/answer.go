package app

import (
	"fmt"

	"ragtime/score"
)

// Reply is the human's answer to a permission dialog.
type Reply struct {
	Token  string // that of the agent.Question which they were shown
	Yes    bool
	Reason string // it follows as a message
}

// Answer allows once, or refuses, what an agent's dialog asks. It returns when the dialog has closed.
func (a *App) Answer(by score.Actor, nameOrID string, reply Reply) error {
	if by.Name != score.Human {
		return fmt.Errorf("only the human answers a permission dialog, and this is %s", by.Name)
	}
	session, err := a.Agents.Find(nameOrID)
	if err != nil {
		return err
	}
	if err := a.Agents.Answer(session.ShellID, reply.Token, reply.Yes); err != nil || reply.Reason == "" {
		return err
	}
	verdict := "I refused what you asked to do: "
	if reply.Yes {
		verdict = "I allowed what you asked to do, this once: "
	}
	if _, err := a.Send(by, session.ShellID, verdict+reply.Reason, true); err != nil {
		return fmt.Errorf("the dialog is answered, but the reason was not sent: %w", err)
	}
	return nil
}
