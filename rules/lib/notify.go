package lib

// notify(text, session="") puts a line in the queue of what needs the human, after the commit.
// session is the pane that going to it shows.

import (
	"go.starlark.net/starlark"

	"ragtime/score"
)

func notify(c call) (starlark.Value, error) {
	var text message
	var session string
	if err := c.unpack("text", &text, "session??", &session); err != nil {
		return nil, err
	}
	s, _ := c.Agents.Get(session)
	return c.done(c.Tx.AddEffect(score.Effect{Kind: score.Notify, Target: session, Owner: s.ShellID, Text: string(text)}))
}
