package server

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"ragtime/cmd/app"
	"ragtime/mux/agent"
	"ragtime/mux/attention"
	"ragtime/score"
)

// ruleSender is who a nudge is from when no message caused it.
const ruleSender = "ragtime"

// postOffice shows the Score's waiting nudges as mail.
type postOffice struct {
	app     *app.App
	waiting atomic.Pointer[map[string][]agent.Mail] // by recipient

	mu      sync.Mutex
	letters map[int64]*letter // by effect
}

type letter struct {
	agent.Mail
	to    string
	cause score.Key
	// delivered keeps a nudge whose receipt could not be stored from going out again.
	delivered bool
}

// Pending takes no lock, since the registry calls it with its own held.
func (p *postOffice) Pending(name string) []agent.Mail {
	if waiting := p.waiting.Load(); waiting != nil {
		return (*waiting)[name]
	}
	return nil
}

func (p *postOffice) follow(notice score.Notice) {
	if notice.Effects || notice.Tree { // the first declaration finds the mail of an earlier server
		p.sort()
	}
}

func (p *postOffice) sort() {
	defer p.app.Agents.MailChanged()
	p.mu.Lock()
	defer p.mu.Unlock()
	letters, waiting := map[int64]*letter{}, map[string][]agent.Mail{}
	for _, effect := range p.app.Score.Effects() {
		if effect.Kind != score.Nudge {
			continue
		}
		l := p.letters[effect.ID]
		if l == nil {
			l = p.open(effect)
		}
		if letters[effect.ID] = l; !l.delivered {
			waiting[l.to] = append(waiting[l.to], l.Mail)
		}
	}
	for id, l := range p.letters {
		if l.to == agent.Human && letters[id] == nil {
			p.app.Attention.Resolve(l.needKey())
		}
	}
	p.letters = letters
	p.waiting.Store(&waiting)
}

func (p *postOffice) open(effect score.Effect) *letter {
	l := &letter{
		Mail: agent.Mail{ID: effect.ID, From: ruleSender, Text: effect.Text, Urgent: effect.Urgent},
		to:   effect.Target, cause: effect.Cause,
	}
	path := ""
	if effect.Cause.Scope == effect.Target { // the cause is in the recipient's own directory, and so a message
		if record, _ := p.app.Score.Get(effect.Cause); record != nil {
			l.From = cmp.Or(record.Data.Text("from"), effect.Actor)
			l.Urgent = l.Urgent || record.Data["now"] == true
			path = p.app.Score.PathOf(record)
		}
	}
	if path != "" {
		l.Path = p.app.Home.Mount() + "/" + path
	}
	if l.to == agent.Human {
		p.app.Attention.Add(attention.Item{
			ID: l.needKey(), Kind: attention.Message, Path: path, Text: l.From + ": " + l.Text, Since: effect.Time,
		})
	}
	return l
}

func (l *letter) needKey() string { return fmt.Sprint("message:", l.ID) }

// Delivered stores the receipts and settles the nudges in one transaction.
func (p *postOffice) Delivered(to agent.Session, mail []agent.Mail, via agent.Route) {
	var events []score.Event
	var ids []int64
	p.mu.Lock()
	for _, m := range mail {
		if l := p.letters[m.ID]; l != nil {
			l.delivered = true
			event := sessionEvent("nudge-delivered", to)
			event.Key, event.Settles, event.Extra = l.cause, []int64{m.ID}, score.Object{"via": string(via), "text": m.Text}
			events, ids = append(events, event), append(ids, m.ID)
		}
	}
	p.mu.Unlock()
	if len(events) == 0 {
		return
	}
	if err := p.app.Rules.Announce(events...); err != nil {
		p.app.Log.Warn("mail was delivered, but has no receipt", "session", to.Name, "error", err)
		if err := p.app.Score.Settle(ids...); err != nil {
			p.sort()
		}
	}
}
