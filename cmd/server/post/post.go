// Package post carries the nudges that wait in the Score to their recipients:
// to a session's box, or to the queue of what needs the human. So it does with the notices that last.
package post

import (
	"cmp"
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

type office struct {
	*app.App
	mu sync.Mutex // keeps a nudge's end from overtaking its start
}

// Start begins with the nudges that the last server left.
func Start(a *app.App) (stop func(), err error) {
	o := &office{App: a}
	stop = a.Score.Watch(func(changed score.Changes) { o.carry(changed.Added, changed.Ended) })
	o.carry(a.Score.Effects(), nil)
	return stop, nil
}

func (o *office) carry(added, ended []score.Effect) {
	if len(added)+len(ended) == 0 {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, e := range ended {
		if e.Kind == score.Nudge && e.Target == agent.Human || e.IsLastingNotice() {
			o.Attention.Resolve(itemID(e))
		} else if e.Kind == score.Nudge {
			o.Agents.Unpost(recipient(e), e.ID)
		}
	}
	for _, e := range added {
		if _, waits := o.Score.Effect(e.ID); waits && e.Kind == score.Nudge {
			o.post(e)
		} else if waits && e.IsLastingNotice() {
			o.notify(e)
		}
	}
}

func (o *office) notify(e score.Effect) {
	record, _ := o.Score.Get(e.Cause) // without it the notice leads nowhere, but still shows
	session, _ := o.Agents.Get(recipient(e))
	o.Attention.Add(attention.Item{
		ID: itemID(e), Kind: attention.Waiting, Effect: e.ID, Session: session.Name, ShellID: session.ShellID,
		Path: o.Score.PathOf(record), Text: e.Text, Since: e.Time,
	})
}

func (o *office) post(e score.Effect) {
	from, path := ruleSender, ""
	if e.From != "" {
		from = e.From
		if record, _ := o.Score.Get(e.Cause); record != nil {
			path = o.Score.PathOf(record)
		}
	}
	if e.Target == agent.Human {
		o.Attention.Add(attention.Item{ID: itemID(e), Kind: attention.Message, Effect: e.ID, Path: path, Text: from + ": " + e.Text, Since: e.Time})
		return
	}
	mail := delivery.Mail{ID: e.ID, From: from, Text: e.Text, Urgent: e.Urgent}
	if path != "" {
		mail.Where = func(tools string) string { return o.Whereabouts(agent.Access(tools), path) } // its agent may not have started yet
	}
	o.Agents.Post(recipient(e), mail)
}

// recipient is a name only for a nudge of format 1, which ends before that name is used again.
func recipient(e score.Effect) string { return cmp.Or(e.Owner, e.Target) }

func itemID(e score.Effect) string { return fmt.Sprint("effect:", e.ID) }
