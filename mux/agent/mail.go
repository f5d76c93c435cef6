package agent

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"ragtime/term"
)

// Mail is text that waits to be put in an agent's context.
type Mail struct {
	ID     int64
	From   string
	Text   string
	Urgent bool   // deliver at the next tool call
	Path   string // the file that holds it, if there is one
}

// Route says how mail reached an agent.
type Route string

// The routes.
const (
	AtTurnEnd  Route = "turn-end"
	AtToolCall Route = "tool-call"
	ByWaking   Route = "wake"
	ByPaste    Route = "paste"
)

// header opens a message. No CLI reads a line that starts with it as a
// command, and finding it in a submitted prompt is the receipt.
func (m Mail) header() string {
	return fmt.Sprintf("[ragtime message %d from %s]", m.ID, term.SafeLine(m.From))
}

// footer keeps a last word such as @file or a backslash from catching the Enter.
const footer = "[ragtime end]"

var frameLookalike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\[(\s*ragtime\s+(message|end))`) })

// compose joins as many messages as fit in limit bytes, and returns them.
func compose(pending []Mail, limit int) (text string, taken []Mail) {
	var out strings.Builder
	for i, m := range pending {
		// A body must not be able to open a message from someone else.
		body := frameLookalike().ReplaceAllString(term.SafeText(m.Text), "[quoted: $1")
		part := m.header() + "\n" + strings.Trim(body, "\n") + "\n"
		if out.Len()+len(part)+len(footer) > limit {
			break
		}
		out.WriteString(part)
		taken = pending[:i+1]
	}
	if taken == nil {
		return "", nil
	}
	return out.String() + footer, taken
}

// throughUrgent returns the messages up to the last urgent one, which must not overtake the others.
func throughUrgent(pending []Mail) []Mail {
	for len(pending) > 0 && !pending[len(pending)-1].Urgent {
		pending = pending[:len(pending)-1]
	}
	return pending
}

// MailChanged says that what Host.Pending returns may have changed.
func (r *Registry) MailChanged() {
	r.update(func() {
		for _, s := range r.sessions {
			if pending := r.host.Pending(s.Name); len(pending) == 0 && s.Unread == 0 {
				continue
			} else if s.run != nil {
				set(r, &s.Unread, len(pending))
				s.run.poke()
			} else {
				r.review(s)
			}
		}
	})
}
