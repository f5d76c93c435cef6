// Package mail reads and writes the messages between sessions and the human.
package mail

import (
	"cmp"
	"encoding/json"
	"time"

	"ragtime/cmd/work/task"
	"ragtime/score"
	"ragtime/tui/records"
	"ragtime/tui/theme"
)

const (
	root  = "messages"
	inbox = "inbox"
	read  = "read"
	// everyone is a choice beside the sessions, none of which may have this name.
	everyone = "all"
)

// Message is one message, as the tree has it.
type Message struct {
	*score.Record
	From, To, Text string
	// Waiting is true until the recipient has it.
	Waiting bool
}

// Latest returns the newest messages to a recipient, or with "" to anyone, newest first.
// Those of an earlier answer that have not changed are not read again.
func Latest(s *score.Score, to string, limit int, earlier []Message) ([]Message, error) {
	ns := records.Namespace(s, root)
	if ns.DynKey == nil {
		return nil, nil
	}
	// A name that is used again keeps its place in the order of creation.
	query := score.Query{Order: []string{"-sent_at", "-" + score.Created}, Limit: limit}
	if to != "" {
		query.Where = score.Filter{ns.DynKey.Field: to}
	}
	known := make([]*score.Record, len(earlier))
	for i, m := range earlier {
		known[i] = m.Record
	}
	found, err := s.Requery(ns.Table, query, known)
	messages := make([]Message, len(found))
	for i, r := range found {
		messages[i] = message(ns, r)
	}
	return messages, err
}

// At returns the message at a path of the tree, if it is one.
func At(s *score.Score, path string) (Message, bool) {
	ns := records.Namespace(s, root)
	info, err := s.Stat(path)
	if err != nil || info.Record == nil || info.Record.Table != ns.Table {
		return Message{}, false
	}
	return message(ns, info.Record), true
}

func message(ns score.Namespace, r *score.Record) Message {
	m := Message{Record: r, From: cmp.Or(r.Data.Text("from"), r.Actor), To: r.Scope, Text: r.Data.Text("text")}
	for _, dir := range ns.Dirs {
		m.Waiting = m.Waiting || dir.Name == inbox && dir.Filter.Matches(r.Data)
	}
	return m
}

func (m Message) pathIn(dir string) string {
	return root + "/" + m.To + "/" + dir + "/" + m.ID + ".json"
}

func (m Message) path() string {
	if m.Waiting {
		return m.pathIn(inbox)
	}
	return m.pathIn(read)
}

// at is the time in a field, or else that of the last change.
func (m Message) at(field string) time.Time {
	number, _ := m.Data[field].(json.Number)
	millis, _ := number.Int64()
	return time.UnixMilli(cmp.Or(millis, m.Version))
}

// unread reports whether the message waits for the human.
func (m Message) unread() bool { return m.Waiting && m.To == score.Human }

// IsBrief reports whether the message is one that Ragtime sent to an agent by itself.
func (m Message) IsBrief() bool { return m.From == task.Ragtime.Name && m.To != score.Human }

// Route is who wrote to whom, in at most width cells.
func (m Message) Route(t *theme.Theme, width int) theme.Line {
	from, to := theme.Line{theme.S(t.Text, name(m.From))}, theme.Line{theme.S(t.Text, name(m.To))}
	room := width - 3
	from = from.Truncate(max(room/2, room-to.Width()))
	return append(append(from, theme.S(t.Muted, " → ")), to.Truncate(room-from.Width())...)
}

func name(actor string) string {
	if actor == score.Human {
		return "you"
	}
	return actor
}

// Receipt says whether the recipient has the message.
func (m Message) Receipt(t *theme.Theme) theme.Mark {
	switch {
	case m.unread():
		return theme.Mark{Glyph: "!", Word: "unread", Style: t.Warn.Bold(true)}
	case m.Waiting:
		return theme.Mark{Glyph: "◌", Word: "waiting", Style: t.Warn}
	case m.To == score.Human:
		return theme.Mark{Glyph: "✓", Word: "read", Style: t.Good}
	}
	return theme.Mark{Glyph: "✓", Word: "delivered", Style: t.Good}
}
