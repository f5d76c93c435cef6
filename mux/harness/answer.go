package harness

import (
	"cmp"
	"strings"

	"github.com/tailscale/hujson"
)

// Decision is a rule's answer to a request. The zero value is no opinion.
type Decision string

// The decisions.
const (
	Approve Decision = "approve"
	Deny    Decision = "deny"
	Ask     Decision = "ask"
)

// Reply is what Ragtime says to a hook.
type Reply struct {
	Decision Decision
	Reason   string
	// Text goes into the model's context. At a turn's end it continues the turn.
	Text string
}

// Answer returns what the hook prints, which is nothing if there is nothing to say.
func (h *Harness) Answer(k Hook, r Reply) []byte {
	spec := h.Hooks.Events[k.Native]
	if spec.Is != k.Event {
		return nil
	}
	if !k.TakesText {
		r.Text = ""
	}
	r.Reason = cmp.Or(r.Reason, "decided by a Ragtime rule")
	if r.Decision == Ask && spec.Ask == "" && k.Event == PreToolUse {
		// This CLI cannot be made to ask, and to let the tool run would ignore the rule.
		r.Decision, r.Reason = Deny, "the user must approve this first: "+r.Reason
	}
	name := map[Decision]string{Approve: spec.Approve, Deny: spec.Deny, Ask: spec.Ask}[r.Decision]
	if name == "" && r.Text != "" {
		name, r.Decision, r.Reason = spec.Text, "", ""
	}
	if name == "" {
		return nil
	}
	filled := values{"event": k.Native, "decision": string(r.Decision), "reason": escape(r.Reason), "text": escape(r.Text)}.fill(h.Hooks.Answers[name])
	answer, err := hujson.Parse([]byte(filled))
	if err != nil {
		return nil // Check lets no such template through
	}
	tidy(&answer)
	answer.Minimize()
	return append(answer.Pack(), '\n')
}

// tidy trims the strings of an answer, and drops the members that have nothing in them.
func tidy(answer *hujson.Value) {
	for v := range answer.All() {
		if v.Value.Kind() == '"' {
			v.Value = hujson.Literal(`"` + escape(strings.TrimSpace(v.Value.(hujson.Literal).String())) + `"`)
		}
	}
	for v := range answer.All() {
		prune(v, func(_ string, child *hujson.Value) bool {
			return child.Value.Kind() == '"' && child.Value.(hujson.Literal).String() == ""
		})
	}
}
