// Package post carries the nudges that wait in the Score to their recipients:
// to a session's box, or to the queue of what needs the human. So it does with the notices that last.
package post

import (
	"fmt"
	"sync"

	"ragtime/cmd/app"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/mux/delivery"
	"ragtime/score"
)

// ruleSender is who a nudge is from unless a rule has signed it.
const ruleSender = "ragtime"

type carrier struct {
	*app.App
	mu sync.Mutex // keeps a nudge's end from overtaking its start
}

// Start begins with the nudges that the last server left.
func Start(a *app.App) (stop func(), err error) {
	c := &carrier{App: a}
	stop = a.Score.Watch(func(changed score.Changes) { c.carry(changed.Added, changed.Ended) })
	c.carry(a.Score.Effects(), nil)
	return stop, nil
}

func (c *carrier) carry(added, ended []score.Effect) {
	if len(added)+len(ended) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, e := range ended {
		if e.Kind == score.Nudge && e.Target == agent.Human || e.IsLastingNotice() {
			c.Attention.Resolve(itemID(e))
		} else if e.Kind == score.Nudge {
			c.Agents.Unpost(e.Owner, e.ID)
		}
	}
	for _, e := range added {
		if _, waits := c.Score.Effect(e.ID); waits && e.Kind == score.Nudge {
			c.post(e)
		} else if waits && e.IsLastingNotice() {
			c.notify(e)
		}
	}
}

func (c *carrier) notify(e score.Effect) {
	record, _ := c.Score.Get(e.Cause) // without it the notice leads nowhere, but still shows
	session, _ := c.Agents.Get(e.Owner)
	c.Attention.Add(attention.Item{
		ID: itemID(e), Kind: attention.Waiting, Effect: e.ID, Session: session.Name, ShellID: session.ShellID,
		Path: c.Score.PathOf(record), Title: record.Body().Text("title"), Text: e.Text, Since: e.Time,
	})
}

func (c *carrier) post(e score.Effect) {
	from, path := ruleSender, ""
	if e.From != "" {
		from = e.From
		if record, _ := c.Score.Get(e.Cause); record != nil {
			path = c.Score.PathOf(record)
		}
	}
	if e.Target == agent.Human {
		c.Attention.Add(attention.Item{ID: itemID(e), Kind: attention.Message, Effect: e.ID, Path: path, Text: from + ": " + e.Text, Since: e.Time})
		return
	}
	mail := delivery.Mail{ID: e.ID, From: from, Text: e.Text, Urgent: e.Urgent}
	if path != "" {
		mail.Where = func(tools string) string { return c.Whereabouts(agent.Access(tools), path) } // its agent may not have started yet
	}
	c.Agents.Post(e.Owner, mail)
}

func itemID(e score.Effect) string { return fmt.Sprint("effect:", e.ID) }
