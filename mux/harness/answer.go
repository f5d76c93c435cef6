package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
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

// answer has the fields of every CLI's answer to a hook.
type answer struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event            string   `json:"hookEventName"`
	Context          string   `json:"additionalContext,omitempty"`
	Permission       string   `json:"permissionDecision,omitempty"`
	PermissionReason string   `json:"permissionDecisionReason,omitempty"`
	Verdict          *verdict `json:"decision,omitempty"`
}

type verdict struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message,omitempty"`
}

// Answer returns what the hook prints, which is nothing if there is nothing to say.
func (h *Harness) Answer(k Hook, r Reply) []byte {
	if !k.TakesText {
		r.Text = ""
	}
	if h.answer == nil || r.Decision == "" && r.Text == "" {
		return nil
	}
	if r.Decision != "" {
		r.Reason = cmp.Or(r.Reason, "decided by a Ragtime rule")
	}
	a := h.answer(k, r)
	if a == nil {
		return nil
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(a) // strings always encode
	return out.Bytes()
}

// The answers below are those that several CLIs share.

func addContext(k Hook, r Reply) *answer {
	if r.Text == "" {
		return nil
	}
	return &answer{Specific: &specific{Event: k.Native, Context: r.Text}}
}

func block(decision string, r Reply) *answer {
	if r.Decision != Deny {
		r.Reason = ""
	}
	return &answer{Decision: decision, Reason: strings.TrimSpace(r.Reason + "\n\n" + r.Text)}
}

func decideTool(k Hook, decision string, r Reply) *answer {
	return &answer{Specific: &specific{Event: k.Native, Context: r.Text, Permission: decision, PermissionReason: r.Reason}}
}

func decidePermission(k Hook, r Reply) *answer {
	switch r.Decision {
	case Approve:
		return &answer{Specific: &specific{Event: k.Native, Verdict: &verdict{Behavior: "allow"}}}
	case Deny:
		return &answer{Specific: &specific{Event: k.Native, Verdict: &verdict{Behavior: "deny", Message: r.Reason}}}
	default:
		return nil
	}
}
