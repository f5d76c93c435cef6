package lib

// notify(text, session="") puts a line in the queue of what needs the human, after the commit.
// session is the pane that going to it shows. With cause= and as_long_as=, as for a nudge, it stays while the record matches.

import (
	"cmp"
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"ragtime/score"
)

func notify(c call) (starlark.Value, error) {
	var text message
	var session string
	var cause recordKey
	while := object{run: c.Run}
	if err := c.unpack("text", &text, "session??", &session, "cause??", &cause, "as_long_as??", &while); err != nil {
		return nil, err
	}
	s, _ := c.Agents.Get(session)
	e := score.Effect{Kind: score.Notify, Target: session, Owner: s.ShellID, Text: string(text), Cause: score.Key(cause), While: score.Filter(while.Object)}
	if err := c.checkWhile(e); err != nil {
		return c.fail("%w", err)
	}
	return c.done(c.Tx.AddEffect(e))
}

func (c call) checkWhile(e score.Effect) error {
	if e.While != nil && cmp.Or(e.Cause, c.Event.Key) == (score.Key{}) {
		return errors.New("as_long_as is about a record, and this event has none: give cause=(table, id)")
	}
	if err := e.While.Check(); err != nil {
		return fmt.Errorf("as_long_as: %w", err)
	}
	return nil
}
